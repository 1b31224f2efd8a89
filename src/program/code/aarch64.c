/* The fields are those of Arm's "A64 instruction set encoding". They are read here, since the
 * Capstone of Debian 12 rejects atomics and signed returns, which would cut a function short. */
#include "program/code/aarch64.h"

#include <string.h>

enum {
    INSTRUCTION = 4,
    LINK = 30,
    SP_OR_ZERO = 31,
    STUB_SCRATCH = 16,
    PAGE_BITS = 12,
};

typedef uint32_t Word;

static uint32_t field(Word word, unsigned low, unsigned count) {
    return word >> low & ((1U << count) - 1);
}

static int64_t signed_field(Word word, unsigned low, unsigned count) {
    return (int32_t)(word << (32 - low - count)) >> (32 - count);
}

static uint8_t size_of(Word word) {
    return field(word, 31, 1) ? 8 : 4;
}

static Operand number(uint64_t value, unsigned size) {
    return (Operand){(int64_t)value, OPERAND_NUMBER, (uint8_t)size, REGISTER_NONE, REGISTER_NONE};
}

static Operand register_or_sp(Word word, unsigned low, unsigned size) {
    return (Operand){0, OPERAND_REGISTER, (uint8_t)size, (int8_t)field(word, low, 5),
                     REGISTER_NONE};
}

static Operand register_or_zero(Word word, unsigned low, unsigned size) {
    return field(word, low, 5) == SP_OR_ZERO ? number(0, size) : register_or_sp(word, low, size);
}

static Operand vector(Word word, unsigned low, unsigned size) {
    Operand operand = register_or_sp(word, low, size);
    operand.base += FIRST_VECTOR_REGISTER;
    return operand;
}

static Operand absolute(Address address, unsigned size) {
    return (Operand){(int64_t)address, OPERAND_MEMORY, (uint8_t)size, REGISTER_NONE, REGISTER_NONE};
}

static Operand based(Word word, int64_t offset, unsigned size) {
    return (Operand){offset, OPERAND_MEMORY, (uint8_t)size, (int8_t)field(word, 5, 5),
                     REGISTER_NONE};
}

static uint64_t bit_of(Operand operand) {
    return operand.kind == OPERAND_REGISTER ? UINT64_C(1) << operand.base : 0;
}

static Op spoiling(uint64_t spoiled) {
    return (Op){.kind = OP_OTHER, .spoiled = spoiled, .keeps_flags = true};
}

/* Spoils the destination of most instructions. */
static Op opaque(Word word) {
    return spoiling(bit_of(register_or_zero(word, 0, 8)));
}

static Op operation(OpKind kind, Operand target, Operand other, Operand source) {
    if (target.kind == OPERAND_NUMBER) {
        return spoiling(0);
    }
    return (Op){0, target, source, other, bit_of(target), .kind = kind, .keeps_flags = true};
}

static Op move(OpKind kind, Operand target, Operand source) {
    return operation(kind, target, (Operand){0}, source);
}

static Op setting_flags(Op op, bool sets) {
    op.keeps_flags = !sets;
    return op;
}

/* A subtraction or a conjunction whose result goes nowhere is a comparison or a test. */
static Op arithmetic(OpKind kind, Operand target, Operand other, Operand source, bool sets_flags) {
    /* The carry of an addition has the opposite sense. */
    if (sets_flags && kind == OP_ADD) {
        if (source.kind != OPERAND_NUMBER || source.number == 0) {
            return setting_flags(spoiling(bit_of(target)), true);
        }
        kind = OP_SUBTRACT;
        source.number = -source.number;
    }
    if (sets_flags && target.kind == OPERAND_NUMBER) {
        return (Op){0, other, source, .kind = kind == OP_AND ? OP_TEST : OP_COMPARE};
    }
    return setting_flags(operation(kind, target, other, source), sets_flags);
}

static uint8_t condition_of(uint32_t code) {
    static const uint8_t conditions[] = {IF_EQUAL,   IF_NOT_EQUAL,   IF_NOT_BELOW, IF_BELOW,
                                         IF_SIGN,    IF_NOT_SIGN,    IF_UNKNOWN,   IF_UNKNOWN,
                                         IF_ABOVE,   IF_NOT_ABOVE,   IF_NOT_LESS,  IF_LESS,
                                         IF_GREATER, IF_NOT_GREATER, IF_ALWAYS,    IF_ALWAYS};
    return conditions[code];
}

static uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* A run of ones, rotated within an element that is repeated. */
static uint64_t bit_pattern(Word word) {
    unsigned width = 1U << (g_bit_storage(field(word, 22, 1) << 6 | field(~word, 10, 6)) - 1);
    unsigned rotation = field(word, 16, 6) & (width - 1);
    uint64_t run = low_bits((field(word, 10, 6) & (width - 1)) + 1);
    uint64_t pattern =
        (rotation ? run >> rotation | run << (width - rotation) : run) & low_bits(width);
    for (; width < 64; width *= 2) {
        pattern |= pattern << width;
    }
    return pattern;
}

static Op relative_address(Word word, Address address) {
    Address offset = (Address)signed_field(word, 5, 19) << 2 | field(word, 29, 2);
    Operand target = register_or_zero(word, 0, 8);
    return field(word, 31, 1)
               ? move(OP_MOVE, target, number(((address >> PAGE_BITS) + offset) << PAGE_BITS, 8))
               : move(OP_ADDRESS, target, absolute(address + offset, 8));
}

static Op add_number(Word word) {
    unsigned size = size_of(word);
    bool subtracts = field(word, 30, 1);
    bool sets_flags = field(word, 29, 1);
    int64_t amount = (int64_t)field(word, 10, 12) << (field(word, 22, 1) ? PAGE_BITS : 0);
    Operand target = (sets_flags ? register_or_zero : register_or_sp)(word, 0, size);
    Operand from = register_or_sp(word, 5, size);
    if (size == 8 && !sets_flags) {
        return amount ? move(OP_ADDRESS, target, based(word, subtracts ? -amount : amount, size))
                      : move(OP_MOVE, target, from);
    }
    return arithmetic(subtracts ? OP_SUBTRACT : OP_ADD, target, from,
                      number((uint64_t)amount, size), sets_flags);
}

static Op logical(Word word, Operand target, Operand source) {
    static const OpKind kinds[] = {OP_AND, OP_OR, OP_XOR, OP_AND};
    Operand from = register_or_zero(word, 5, size_of(word));
    uint32_t which = field(word, 29, 2);
    return kinds[which] == OP_OR && from.kind == OPERAND_NUMBER
               ? move(OP_MOVE, target, source)
               : arithmetic(kinds[which], target, from, source, which == 3);
}

static Op move_wide(Word word) {
    Operand target = register_or_zero(word, 0, size_of(word));
    unsigned shift = 16 * field(word, 21, 2);
    uint64_t value = field(word, 5, 16);
    if (field(word, 29, 2) == 3) {
        Operand part = number(value, 2);
        part.shift = (uint8_t)shift;
        return operation(OP_INSERT, target, target, part);
    }
    return move(OP_MOVE, target,
                number(field(word, 30, 1) ? value << shift : ~(value << shift), target.size));
}

/* Only where it amounts to a shift, a mask or a widening. */
static Op move_bits(Word word) {
    unsigned size = size_of(word);
    unsigned rotation = field(word, 16, 6);
    unsigned count = field(word, 10, 6) + 1;
    Operand target = register_or_zero(word, 0, size);
    Operand from = register_or_zero(word, 5, size);
    if (field(word, 29, 2) == 0 && rotation == 0 && count % 8 == 0) {
        return move(OP_MOVE_SIGNED, target, register_or_zero(word, 5, count / 8));
    }
    if (field(word, 29, 2) != 2) {
        return opaque(word);
    }
    return rotation == 0       ? operation(OP_AND, target, from, number(low_bits(count), size))
           : count == size * 8 ? operation(OP_SHIFT_RIGHT, target, from, number(rotation, size))
           : count == rotation
               ? operation(OP_SHIFT_LEFT, target, from, number(size * 8 - rotation, size))
               : opaque(word);
}

static Op with_number(Word word, Address address) {
    unsigned size = size_of(word);
    switch (field(word, 23, 3)) {
    case 0:
    case 1:
        return relative_address(word, address);
    case 2:
        return add_number(word);
    case 4:
        return logical(word,
                       (field(word, 29, 2) == 3 ? register_or_zero : register_or_sp)(word, 0, size),
                       number(bit_pattern(word), size));
    case 5:
        return move_wide(word);
    case 6:
        return move_bits(word);
    default:
        return opaque(word);
    }
}

static Op with_shifted_register(Word word) {
    unsigned size = size_of(word);
    bool is_logical = !field(word, 24, 1);
    bool sets_flags = is_logical ? field(word, 29, 2) == 3 : field(word, 29, 1);
    bool is_extended = !is_logical && field(word, 21, 1);
    Operand target =
        (is_extended && !sets_flags ? register_or_sp : register_or_zero)(word, 0, size);
    Operand source =
        register_or_zero(word, 16, is_extended ? MIN(1U << field(word, 13, 2), size) : size);
    source.is_signed = is_extended && field(word, 15, 1);
    source.shift = (uint8_t)field(word, 10, is_extended ? 3 : 6);
    /* Inverted, or shifted to the right. */
    if (!is_extended && field(word, 21, 3) != 0) {
        return setting_flags(opaque(word), sets_flags);
    }
    return is_logical ? logical(word, target, source)
                      : arithmetic(field(word, 30, 1) ? OP_SUBTRACT : OP_ADD, target,
                                   (is_extended ? register_or_sp : register_or_zero)(word, 5, size),
                                   source, sets_flags);
}

static Op compare_if(Word word) {
    unsigned size = size_of(word);
    Operand source =
        field(word, 11, 1) ? number(field(word, 16, 5), size) : register_or_zero(word, 16, size);
    Op op = arithmetic(field(word, 30, 1) ? OP_SUBTRACT : OP_ADD, number(0, size),
                       register_or_zero(word, 5, size), source, true);
    op.condition = condition_of(field(word, 12, 4));
    op.other = number(field(word, 0, 4) ^ FLAG_BORROW, 1);
    return op.condition == IF_UNKNOWN ? (Op){.kind = OP_OTHER} : op;
}

/* The second choice may be incremented, inverted or negated. */
static Op select_register(Word word) {
    unsigned size = size_of(word);
    Operand otherwise = register_or_zero(word, 16, size);
    if (otherwise.kind == OPERAND_NUMBER) {
        otherwise.number = (int64_t)field(word, 10, 1) - field(word, 30, 1);
    } else if (field(word, 10, 1) || field(word, 30, 1)) {
        return opaque(word);
    }
    Op op = operation(OP_MOVE_IF, register_or_zero(word, 0, size), otherwise,
                      register_or_zero(word, 5, size));
    op.condition = condition_of(field(word, 12, 4));
    return op;
}

static Op with_registers(Word word) {
    unsigned size = size_of(word);
    if (!field(word, 28, 1)) {
        return with_shifted_register(word);
    }
    if ((word & 0x3fe00410) == 0x3a400000) {
        return compare_if(word);
    }
    if ((word & 0x3fe00800) == 0x1a800000) {
        return select_register(word);
    }
    if ((word & 0x7fe0f800) == 0x1ac02000) {
        return operation(field(word, 10, 1) ? OP_SHIFT_RIGHT : OP_SHIFT_LEFT,
                         register_or_zero(word, 0, size), register_or_zero(word, 5, size),
                         register_or_zero(word, 16, size));
    }
    return setting_flags(opaque(word), field(word, 29, 1));
}

static Op transfer(OpKind kind, Operand destination, uint8_t condition) {
    uint64_t spoiled = kind == OP_CALL ? ~(AARCH64_PRESERVED | UINT64_C(1) << SP_OR_ZERO) : 0;
    return (Op){0, destination, .spoiled = spoiled, .kind = kind, .condition = condition};
}

static Operand destination(Word word, Address address, unsigned low, unsigned count) {
    return number(address + (Address)signed_field(word, low, count) * INSTRUCTION, 8);
}

static Op test_and_branch(Word word, Address address) {
    bool tests_bit = field(word, 25, 1);
    Op op = transfer(OP_BRANCH, destination(word, address, 5, tests_bit ? 14 : 19),
                     field(word, 24, 1) ? IF_NOT_EQUAL : IF_EQUAL);
    op.other = register_or_zero(word, 0, size_of(word));
    op.source = number(tests_bit ? UINT64_C(1) << (field(word, 31, 1) << 5 | field(word, 19, 5))
                                 : UINT64_MAX,
                       op.other.size);
    return op;
}

static Op control(Word word, Address address) {
    if (field(word, 26, 5) == 0x05) {
        return transfer(field(word, 31, 1) ? OP_CALL : OP_JUMP, destination(word, address, 0, 26),
                        IF_UNKNOWN);
    }
    if (field(word, 26, 5) == 0x0d) {
        return test_and_branch(word, address);
    }
    if (field(word, 24, 8) == 0x54) {
        return transfer(OP_BRANCH, destination(word, address, 5, 19),
                        condition_of(field(word, 0, 4)));
    }
    if (field(word, 25, 7) == 0x6b) { /* through a register, which may be signed */
        uint32_t which = field(word, 21, 3);
        return which > 1
                   ? (Op){.kind = OP_RETURN}
                   : transfer(which ? OP_CALL : OP_JUMP, register_or_zero(word, 5, 8), IF_UNKNOWN);
    }
    if ((word & 0xfffff01f) == 0xd503201f) { /* hints: landing pads, and signing the link */
        return (Op){.kind = OP_NOTHING};
    }
    if ((word & 0xffe0001f) == 0xd4000001) { /* a system call */
        return spoiling(1);
    }
    if (field(word, 24, 8) == 0xd5) { /* barriers, and the system's registers */
        return field(word, 21, 1) ? opaque(word) : (Op){.kind = OP_OTHER};
    }
    return (Op){.kind = OP_TRAP};
}

static Op writing_back(Op op, Word word, int64_t amount) {
    op.writeback = (int16_t)(op.kind == OP_OTHER ? 0 : amount);
    op.spoiled |= amount ? bit_of(register_or_sp(word, 5, 8)) : 0;
    return op;
}

static Op access_pair(Word word) {
    uint32_t width = field(word, 30, 2);
    bool is_vector = field(word, 26, 1);
    bool is_signed = !is_vector && width == 1;
    unsigned size = 4U << (is_vector ? width : width / 2);
    int64_t offset = signed_field(word, 15, 7) * size;
    Operand memory = based(word, field(word, 23, 2) == 1 ? 0 : offset, size);
    Operand first = (is_vector ? vector : register_or_zero)(word, 0, is_signed ? 8 : size);
    Operand second = (is_vector ? vector : register_or_zero)(word, 10, first.size);
    Op op = operation(OP_MOVE, memory, second, first);
    if (field(word, 22, 1)) {
        op = second.kind == OPERAND_REGISTER
                 ? operation(is_signed ? OP_MOVE_SIGNED : OP_MOVE, first, second, memory)
                 : spoiling(0);
        op.spoiled = bit_of(first) | bit_of(second);
    } else if (is_signed) { /* it stores a tag too, and counts in granules */
        op = spoiling(0);
    }
    return writing_back(op, word, field(word, 23, 1) ? offset : 0);
}

/* With what is read as the result, as atomics do. */
static Op modify_memory(Word word, unsigned size, uint64_t spoiled) {
    Op op = spoiling(spoiled);
    op.target = based(word, 0, size);
    return op;
}

static Op access_one(Word word) {
    bool is_vector = field(word, 26, 1);
    uint32_t how = field(word, 22, 2);
    unsigned size = is_vector && how >= 2 ? 16 : 1U << field(word, 30, 2);
    Operand memory = based(word, (int64_t)field(word, 10, 12) * size, size);
    int64_t writeback = 0;
    if (!field(word, 24, 1) && !field(word, 21, 1)) {
        memory.number = field(word, 10, 2) == 1 ? 0 : signed_field(word, 12, 9);
        writeback = field(word, 10, 1) ? signed_field(word, 12, 9) : 0;
    } else if (!field(word, 24, 1) && field(word, 10, 2) == 2) {
        memory.number = 0;
        memory.index = register_or_zero(word, 16, 8).base;
        memory.scale = (uint8_t)(field(word, 12, 1) ? size : 1);
        memory.index_size = field(word, 13, 1) ? 0 : 4;
        memory.is_signed = field(word, 15, 1);
    } else if (!field(word, 24, 1)) {
        return modify_memory(word, size, opaque(word).spoiled);
    }
    Op op = spoiling(0); /* a prefetch */
    if (is_vector) {
        op = how % 2 ? move(OP_MOVE, vector(word, 0, size), memory)
                     : move(OP_MOVE, memory, vector(word, 0, size));
    } else if (how == 0) {
        op = move(OP_MOVE, memory, register_or_zero(word, 0, size));
    } else if (how == 1 || size < 8) {
        op = move(how == 1 ? OP_MOVE : OP_MOVE_SIGNED,
                  register_or_zero(word, 0, how == 2 || size == 8 ? 8 : 4), memory);
    }
    return writing_back(op, word, writeback);
}

static Op access_in_order(Word word) {
    unsigned size = 1U << field(word, 30, 2);
    bool loads = field(word, 22, 1);
    if (field(word, 23, 1) && !field(word, 21, 1)) {
        return loads ? move(OP_MOVE, register_or_zero(word, 0, MAX(size, 4)), based(word, 0, size))
                     : move(OP_MOVE, based(word, 0, size), register_or_zero(word, 0, size));
    }
    /* Exclusive, or a comparison and swap, of one register or two. Unused fields are all ones. */
    uint64_t status = bit_of(register_or_zero(word, 16, 8));
    bool is_pair = field(word, 21, 1) && !field(word, 23, 1);
    bool swaps_pair = is_pair && !field(word, 31, 1);
    uint64_t loaded = status || !loads ? 0 : opaque(word).spoiled | opaque(word >> 10).spoiled;
    return modify_memory(word, is_pair ? 16 : size,
                         status | (swaps_pair ? status << 1 & low_bits(LINK + 1) : 0) | loaded);
}

static Op load_or_store(Word word, Address address) {
    bool is_vector = field(word, 26, 1);
    switch (field(word, 28, 2)) {
    case 3:
        return access_one(word);
    case 2:
        return access_pair(word);
    case 1:
        if (field(word, 24, 1)) { /* ordered with an offset, tags, and whole copies */
            return (Op){.spoiled = opaque(word).spoiled | opaque(word >> 5).spoiled};
        }
        if (field(word, 31, 1)) {
            return is_vector ? spoiling(bit_of(vector(word, 0, 8))) : opaque(word);
        }
        Operand literal =
            absolute((Address)destination(word, address, 5, 19).number, 4U << field(word, 30, 1));
        return move(OP_MOVE, (is_vector ? vector : register_or_zero)(word, 0, literal.size),
                    literal);
    default:
        if (!is_vector) {
            return access_in_order(word);
        }
        /* Of up to four vectors at once. */
        return writing_back(field(word, 22, 1) ? spoiling(~low_bits(FIRST_VECTOR_REGISTER))
                                               : modify_memory(word, 8, 0),
                            word, field(word, 23, 1));
    }
}

/* 0 to 255, in each byte, in each of two or four bytes, or as a mask of bytes. */
static Op fill_vector(Word word) {
    uint64_t byte = field(word, 16, 3) << 5 | field(word, 5, 5);
    uint32_t mode = field(word, 12, 4);
    bool is_inverted = field(word, 29, 1);
    uint64_t value = 0;
    if (mode == 14) {
        for (unsigned i = 0; i < 8; i++) {
            value |= (is_inverted ? (byte >> i & 1) * UINT8_MAX : byte) << 8 * i;
        }
    } else if (mode % 2 == 0 && mode < 12) {
        value = mode < 8 ? (byte << 4 * mode) * UINT64_C(0x100000001)
                         : (byte << 4 * (mode - 8)) * UINT64_C(0x1000100010001);
        value = is_inverted ? ~value : value;
    } else {
        return spoiling(bit_of(vector(word, 0, 8)));
    }
    return move(OP_MOVE, vector(word, 0, 8), number(value, 8));
}

static Op with_vectors(Word word) {
    unsigned size = size_of(word);
    if ((word & 0x9ff80c00) == 0x0f000400) {
        return fill_vector(word);
    }
    if ((word & 0xfffefc00) == 0x9e660000 || (word & 0xfffefc00) == 0x1e260000) { /* fmov */
        return field(word, 16, 1)
                   ? move(OP_MOVE, vector(word, 0, size), register_or_zero(word, 5, size))
                   : move(OP_MOVE, register_or_zero(word, 0, size), vector(word, 5, size));
    }
    if ((word & 0xfffffc00) == 0x4e080c00 || (word & 0xfffffc00) == 0x4e081c00) { /* dup, ins */
        return move(OP_MOVE, vector(word, 0, 8), register_or_zero(word, 5, 8));
    }
    if ((word & 0xfffffc00) == 0x4e181c00 || (word & 0xffffbc00) == 0x6e180400) {
        return spoiling(0); /* fills the high half */
    }
    bool is_scalar = (word & 0x5f000000) == 0x1e000000;
    bool converts = is_scalar && (!field(word, 21, 1) || field(word, 10, 6) == 0);
    bool compares = is_scalar && !converts && (field(word, 10, 4) == 8 || field(word, 10, 2) == 1);
    bool gives_integer = converts ? field(word, 17, 2) != 1 && field(word, 16, 3) != 7
                                  : (word & 0xbfe0ec00) == 0x0e002c00;
    return compares        ? (Op){.kind = OP_OTHER}
           : gives_integer ? opaque(word)
                           : spoiling(bit_of(vector(word, 0, 8)));
}

/* Of the scalable extension, those that count elements write a general register. */
static Op with_scalable_vectors(Word word) {
    bool counts = (word & 0xff20c000) == 0x0420c000 || (word & 0xffa0f000) == 0x04a05000 ||
                  (word & 0xff30c000) == 0x25208000 || (word & 0xff2ee000) == 0x0520a000 ||
                  (word & 0xff3ee000) == 0x0530a000;
    bool adds = (word & 0xffa0f000) == 0x04205000;
    uint64_t general = adds     ? bit_of(register_or_sp(word, 0, 8))
                       : counts ? opaque(word).spoiled
                                : 0;
    return (Op){.kind = OP_OTHER, .spoiled = general | ~low_bits(FIRST_VECTOR_REGISTER)};
}

static Op convert(Word word, Address address) {
    uint32_t group = field(word, 25, 4);
    Op op = group / 2 == 4                     ? with_number(word, address)
            : group / 2 == 5                   ? control(word, address)
            : (group & 5) == 4                 ? load_or_store(word, address)
            : (group & 7) == 5                 ? with_registers(word)
            : (group & 7) == 7                 ? with_vectors(word)
            : group == 2                       ? with_scalable_vectors(word)
            : field(word, 31, 1) && group == 0 ? (Op){.kind = OP_OTHER} /* matrices */
                                               : (Op){.kind = OP_TRAP};
    op.address = address;
    op.length = INSTRUCTION;
    return op;
}

static Op convert_at(const uint8_t *code, size_t at, Address address) {
    Word word = 0;
    memcpy(&word, code + at, sizeof word);
    return convert(word, address + at);
}

void aarch64_decode(const uint8_t *bytes, size_t size, Address address, GArray *ops) {
    for (size_t at = 0; at < size; at += INSTRUCTION) {
        Op op = size - at >= INSTRUCTION
                    ? convert_at(bytes, at, address)
                    : (Op){address + at, .length = (uint8_t)(size - at), .kind = OP_TRAP};
        g_array_append_val(ops, op);
    }
}

/* An address is built from its page, which a register keeps, and the rest. */
void aarch64_find_mentions(const uint8_t *code, size_t size, Address address, Address wanted,
                           GArray *places) {
    uint64_t has_page = 0;
    for (size_t at = -address % INSTRUCTION; at + INSTRUCTION <= size; at += INSTRUCTION) {
        Op op = convert_at(code, at, address);
        Address page = wanted >> PAGE_BITS << PAGE_BITS;
        Address named = (Address)op.source.number;
        bool is_whole = op.source.base == REGISTER_NONE && named == wanted;
        bool is_rest = op.source.base != REGISTER_NONE && has_page >> op.source.base & 1 &&
                       page + named == wanted;
        g_array_append_vals(places, &op.address,
                            (op.kind == OP_ADDRESS || op.kind == OP_MOVE) && (is_whole || is_rest));
        bool is_page = op.kind == OP_MOVE && op.source.kind == OPERAND_NUMBER && named == page;
        has_page = is_page ? has_page | op.spoiled : has_page & ~op.spoiled;
    }
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
Address aarch64_stub_slot(const uint8_t *code, size_t size, Address address) {
    for (size_t at = 0; at + INSTRUCTION + INSTRUCTION <= size; at += INSTRUCTION) {
        Op page = convert_at(code, at, address);
        if (page.kind == OP_MOVE && operand_is_register(&page.target, STUB_SCRATCH)) {
            return (Address)(page.source.number +
                             convert_at(code, at + INSTRUCTION, address).source.number);
        }
    }
    return 0;
}
