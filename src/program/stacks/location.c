#include "program/stacks/location.h"

#include <string.h>

enum {
    STACK_LIMIT = 32,
    STEP_LIMIT = 1000,
    COPY_LIMIT = 4096,
    VECTOR_BYTES = 16,
    BRANCH_BYTES = 3,
};

static const char UNSUPPORTED[] = "unsupported location";

/* With `size` 0 it has the generic type: a word, signed where that matters. */
typedef struct {
    uint64_t bits;
    uint8_t size;
    bool is_signed;
    bool is_float;
} Operand;

typedef struct {
    const LocationContext *context;
    Operand stack[STACK_LIMIT];
    size_t depth;
    bool is_value; /* the top of the stack is the object itself, not its address */
    const char *error;
} Evaluation;

static void require(Evaluation *evaluation, bool holds, const char *error) {
    evaluation->error = evaluation->error || holds ? evaluation->error : error;
}

static void push_as(Evaluation *evaluation, Operand type, uint64_t bits) {
    unsigned spare = type.size && type.size < sizeof bits ? (sizeof bits - type.size) * 8 : 0;
    type.bits =
        type.is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
    require(evaluation, evaluation->depth < STACK_LIMIT && type.size <= sizeof bits, UNSUPPORTED);
    if (!evaluation->error) {
        evaluation->stack[evaluation->depth++] = type;
    }
}

static void push(Evaluation *evaluation, uint64_t bits) {
    push_as(evaluation, (Operand){0}, bits);
}

static Operand peek(Evaluation *evaluation, uint64_t below) {
    require(evaluation, below < evaluation->depth, UNSUPPORTED);
    return evaluation->error ? (Operand){0} : evaluation->stack[evaluation->depth - 1 - below];
}

static Operand pop(Evaluation *evaluation) {
    Operand top = peek(evaluation, 0);
    evaluation->depth -= !evaluation->error;
    return top;
}

static Operand type_named_by(Evaluation *evaluation, const Dwarf_Op *operation) {
    Dwarf_Die die;
    bool is_known = dwarf_getlocation_die(evaluation->context->attribute, operation, &die) == 0;
    require(evaluation, is_known, UNSUPPORTED);
    uint64_t encoding = is_known ? die_number(&die, DW_AT_encoding, 0) : 0;
    return (Operand){0, is_known ? (uint8_t)die_number(&die, DW_AT_byte_size, 0) : 0,
                     encoding == DW_ATE_signed || encoding == DW_ATE_signed_char,
                     encoding == DW_ATE_float};
}

static uint64_t register_plus(Evaluation *evaluation, uint64_t number, uint64_t offset) {
    const Frame *frame = evaluation->context->frame;
    uint64_t value = 0;
    require(evaluation, frame_register(frame, number, &value), OPTIMISED_OUT);
    if (number == frame->program->architecture->frame_pointer && (int64_t)offset >= 0) {
        require(evaluation, !frame->slot_error, frame->slot_error);
        value -= frame->slot_shift;
    }
    return value + offset;
}

static uint64_t frame_base_plus(Evaluation *evaluation, uint64_t offset) {
    const Frame *frame = evaluation->context->frame;
    Dwarf_Die function;
    Dwarf_Attribute base;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (frame_function(frame, &function) && dwarf_attr(&function, DW_AT_frame_base, &base)) {
        dwarf_getlocation_addr(&base, frame->site - frame->module->bias, &operations, &count, 1);
    }
    int number = location_register(operations, count);
    if (number >= 0) {
        return register_plus(evaluation, (uint64_t)number, offset);
    }
    /* A base that is counted from itself would never end. */
    for (size_t i = 0; i < count; i++) {
        require(evaluation, operations[i].atom != DW_OP_fbreg, UNSUPPORTED);
    }
    Address address = 0;
    require(evaluation,
            evaluation->error || location_number(&(LocationContext){frame, &base}, operations,
                                                 count, false, &address),
            OPTIMISED_OUT);
    return address + offset;
}

static uint64_t load(Evaluation *evaluation, uint64_t size) {
    Address address = pop(evaluation).bits;
    uint64_t value = 0;
    require(evaluation, size <= sizeof value, UNSUPPORTED);
    require(evaluation,
            evaluation->error ||
                program_read(evaluation->context->frame->program, address, &value, size) == size,
            "its place cannot be read");
    return value;
}

static uint64_t entry_value(Evaluation *evaluation, const Dwarf_Op *operation) {
    const LocationContext *context = evaluation->context;
    Dwarf_Attribute inner;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (context->attribute && dwarf_getlocation_attr(context->attribute, operation, &inner) == 0) {
        dwarf_getlocation(&inner, &operations, &count);
    }
    int number = location_register(operations, count);
    uint64_t value = 0;
    require(evaluation,
            number >= 0 && context->entry_value &&
                context->entry_value(context->frame, (uint64_t)number, &value),
            OPTIMISED_OUT);
    return value;
}

static uint64_t constant_of(Evaluation *evaluation, const Dwarf_Op *operation) {
    Dwarf_Attribute inner;
    Dwarf_Block block = {0};
    uint64_t value = 0;
    require(evaluation,
            dwarf_getlocation_attr(evaluation->context->attribute, operation, &inner) == 0 &&
                dwarf_formblock(&inner, &block) == 0 && block.length <= sizeof value,
            UNSUPPORTED);
    if (block.data && !evaluation->error) {
        memcpy(&value, block.data, block.length);
    }
    return value;
}

static bool combine(uint8_t atom, Operand type, uint64_t left, uint64_t right, uint64_t *result) {
    bool is_signed = type.is_signed || type.size == 0;
    __int128 a = is_signed ? (__int128)(int64_t)left : left;
    __int128 b = is_signed ? (__int128)(int64_t)right : right;
    uint64_t unsigned_left =
        type.size && type.size < 8 ? left & ((1ULL << type.size * 8) - 1) : left;
    const struct {
        uint8_t atom;
        uint64_t result;
    } results[] = {
        {DW_OP_plus, left + right},
        {DW_OP_minus, left - right},
        {DW_OP_mul, left * right},
        {right ? DW_OP_div : 0, right ? (uint64_t)(a / b) : 0},
        {right ? DW_OP_mod : 0, !right           ? 0
                                : type.is_signed ? (uint64_t)(a % b)
                                                 : left % right},
        {DW_OP_and, left & right},
        {DW_OP_or, left | right},
        {DW_OP_xor, left ^ right},
        {DW_OP_shl, right < 64 ? left << right : 0},
        {DW_OP_shr, right < 64 ? unsigned_left >> right : 0},
        {DW_OP_shra, (uint64_t)((int64_t)left >> MIN(right, 63))},
        {DW_OP_eq, a == b},
        {DW_OP_ne, a != b},
        {DW_OP_lt, a < b},
        {DW_OP_le, a <= b},
        {DW_OP_gt, a > b},
        {DW_OP_ge, a >= b},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        if (results[i].atom == atom && atom != 0) {
            *result = results[i].result;
            return true;
        }
    }
    return false;
}

static void apply_arithmetic(Evaluation *evaluation, const Dwarf_Op *operation) {
    uint8_t atom = operation->atom;
    Operand top = pop(evaluation);
    uint64_t result = 0;
    require(evaluation, !top.is_float, UNSUPPORTED);
    if (atom == DW_OP_plus_uconst || atom == DW_OP_not) {
        result = atom == DW_OP_not ? ~top.bits : top.bits + operation->number;
    } else if (atom == DW_OP_neg || atom == DW_OP_abs) {
        result = atom == DW_OP_neg || (int64_t)top.bits < 0 ? -top.bits : top.bits;
    } else {
        Operand left = pop(evaluation);
        top = (Operand){top.bits, MAX(top.size, left.size), top.is_signed || left.is_signed};
        require(evaluation, !left.is_float && combine(atom, top, left.bits, top.bits, &result),
                UNSUPPORTED);
    }
    push_as(evaluation, top, result);
}

/* Brings that many from the top round by one: the top goes below the others. */
static void rotate(Evaluation *evaluation, size_t count) {
    Operand top = peek(evaluation, 0);
    peek(evaluation, count - 1);
    if (!evaluation->error) {
        Operand *first = &evaluation->stack[evaluation->depth - count];
        memmove(first + 1, first, (count - 1) * sizeof *first);
        *first = top;
    }
}

static void convert(Evaluation *evaluation, const Dwarf_Op *operation, bool keeps_bits) {
    Operand type = operation->number ? type_named_by(evaluation, operation) : (Operand){0};
    Operand top = pop(evaluation);
    require(evaluation, keeps_bits || (!type.is_float && !top.is_float), UNSUPPORTED);
    push_as(evaluation, type, top.bits);
}

static void apply_named(Evaluation *evaluation, const Dwarf_Op *operation) {
    const Frame *frame = evaluation->context->frame;
    switch (operation->atom) {
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index: {
        Address address = die_operand_address(evaluation->context->attribute, operation);
        require(evaluation, address != 0 && address < UINT64_MAX - 1, OPTIMISED_OUT);
        push(evaluation, address + (frame->module ? frame->module->bias : 0));
        break;
    }
    case DW_OP_bregx:
        push(evaluation, register_plus(evaluation, operation->number, operation->number2));
        break;
    case DW_OP_fbreg:
        push(evaluation, frame_base_plus(evaluation, operation->number));
        break;
    case DW_OP_call_frame_cfa:
        require(evaluation, frame->cfa != 0, OPTIMISED_OUT);
        push(evaluation, frame->cfa);
        break;
    case DW_OP_deref:
    case DW_OP_deref_size:
        push(evaluation, load(evaluation, operation->atom == DW_OP_deref
                                              ? frame->program->architecture->word_size
                                              : operation->number));
        break;
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type:
        push_as(evaluation, type_named_by(evaluation, operation),
                load(evaluation, operation->number));
        break;
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
        push_as(evaluation, type_named_by(evaluation, operation),
                register_plus(evaluation, operation->number, 0));
        break;
    case DW_OP_const_type:
    case DW_OP_GNU_const_type:
        push_as(evaluation, type_named_by(evaluation, operation),
                constant_of(evaluation, operation));
        break;
    case DW_OP_convert:
    case DW_OP_GNU_convert:
    case DW_OP_reinterpret:
    case DW_OP_GNU_reinterpret:
        convert(evaluation, operation,
                operation->atom == DW_OP_reinterpret || operation->atom == DW_OP_GNU_reinterpret);
        break;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        push(evaluation, entry_value(evaluation, operation));
        break;
    case DW_OP_dup:
    case DW_OP_over:
    case DW_OP_pick: {
        Operand picked =
            peek(evaluation,
                 operation->atom == DW_OP_pick ? operation->number : operation->atom == DW_OP_over);
        push_as(evaluation, picked, picked.bits);
        break;
    }
    case DW_OP_drop:
        pop(evaluation);
        break;
    case DW_OP_swap:
    case DW_OP_rot:
        rotate(evaluation, operation->atom == DW_OP_swap ? 2 : 3);
        break;
    case DW_OP_stack_value:
        evaluation->is_value = true;
        break;
    case DW_OP_GNU_uninit:
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
    case DW_OP_GNU_parameter_ref:
    case DW_OP_GNU_variable_value:
        require(evaluation, false, OPTIMISED_OUT);
        break;
    case DW_OP_nop:
        break;
    default:
        apply_arithmetic(evaluation, operation);
    }
}

static void run(Evaluation *evaluation, const Dwarf_Op *operations, size_t count) {
    require(evaluation, count > 0, OPTIMISED_OUT);
    for (size_t at = 0, steps = 0; at < count && !evaluation->error; steps++) {
        const Dwarf_Op *operation = &operations[at++];
        uint8_t atom = operation->atom;
        require(evaluation, steps < STEP_LIMIT, UNSUPPORTED);
        if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
            push(evaluation, atom - DW_OP_lit0);
        } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
            push(evaluation, operation->number);
        } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
            push(evaluation, register_plus(evaluation, atom - DW_OP_breg0, operation->number));
        } else if (atom != DW_OP_skip && atom != DW_OP_bra) {
            apply_named(evaluation, operation);
        } else if (atom == DW_OP_skip || pop(evaluation).bits) {
            Dwarf_Word goal =
                operation->offset + BRANCH_BYTES + (Dwarf_Word)(int16_t)operation->number;
            for (at = 0; at < count && operations[at].offset < goal;) {
                at++;
            }
        }
    }
}

int location_register(const Dwarf_Op *operations, size_t count) {
    uint8_t atom = count == 1 ? operations->atom : 0;
    return atom == DW_OP_regx                          ? (int)MIN(operations->number, INT16_MAX)
           : atom >= DW_OP_reg0 && atom <= DW_OP_reg31 ? atom - DW_OP_reg0
                                                       : -1;
}

bool location_number(const LocationContext *context, const Dwarf_Op *operations, size_t count,
                     bool loads, uint64_t *number) {
    int holder = location_register(operations, count);
    if (holder >= 0) {
        return frame_register(context->frame, (uint64_t)holder, number);
    }
    Evaluation evaluation = {context};
    run(&evaluation, operations, count);
    *number = loads && !evaluation.is_value
                  ? load(&evaluation, context->frame->program->architecture->word_size)
                  : pop(&evaluation).bits;
    return !evaluation.error;
}

static Value in_register(const Frame *frame, Arena *arena, uint64_t number) {
    const Architecture *architecture = frame->program->architecture;
    uint8_t bytes[VECTOR_BYTES];
    size_t size = number < architecture->register_count ? architecture->word_size : sizeof bytes;
    if (!frame_register_bytes(frame, number, bytes, size)) {
        return (Value){OPTIMISED_OUT};
    }
    ValueCopy copy = {arena_copy(arena, bytes, size),
                      NULL,
                      size,
                      architecture_register_name(architecture, number),
                      frame->thread,
                      frame->index};
    return (Value){.copy = arena_copy(arena, &copy, sizeof copy)};
}

static Value evaluate_piece(const LocationContext *context, Arena *arena,
                            const Dwarf_Op *operations, size_t count) {
    int holder = location_register(operations, count);
    Dwarf_Block block;
    if (holder >= 0) {
        return in_register(context->frame, arena, (uint64_t)holder);
    }
    if (count == 1 && operations->atom == DW_OP_implicit_value &&
        dwarf_getlocation_implicit_value(context->attribute, operations, &block) == 0) {
        return value_of_bytes(arena, NULL, block.data, MIN(block.length, COPY_LIMIT));
    }
    Evaluation evaluation = {context};
    run(&evaluation, operations, count);
    uint64_t top = pop(&evaluation).bits;
    return evaluation.is_value && !evaluation.error ? value_of_bytes(arena, NULL, &top, sizeof top)
                                                    : (Value){evaluation.error, NULL, top};
}

/* In bits; 0 for any other operation. */
static uint64_t piece_size(const Dwarf_Op *operation) {
    uint64_t size = MIN(operation->number, (uint64_t)COPY_LIMIT * 8);
    return operation->atom == DW_OP_piece       ? size * 8
           : operation->atom == DW_OP_bit_piece ? size
                                                : 0;
}

Value location_evaluate(const LocationContext *context, Arena *arena, const Dwarf_Op *operations,
                        size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits += piece_size(&operations[i]);
    }
    if (bits == 0) {
        return evaluate_piece(context, arena, operations, count);
    }
    size_t total = MIN(bits / 8, COPY_LIMIT);
    uint8_t *bytes = arena_alloc(arena, total);
    bool *known = arena_alloc(arena, total);
    ValueReader reader = {context->frame->program, arena};
    bits = 0;
    for (size_t start = 0, end = 0; end < count; end++) {
        const Dwarf_Op *mark = &operations[end];
        uint64_t size = piece_size(mark);
        uint64_t skipped = mark->atom == DW_OP_bit_piece ? mark->number2 : 0;
        /* Pieces that are no whole bytes count as lost. */
        if (size && (bits | size | skipped) % 8 == 0 && (bits + size) / 8 <= total) {
            Value piece = evaluate_piece(context, arena, operations + start, end - start);
            piece.address += skipped / 8;
            memset(known + bits / 8, !value_read(&reader, piece, bytes + bits / 8, size / 8),
                   size / 8);
        }
        start = size ? end + 1 : start;
        bits += size;
    }
    ValueCopy copy = {bytes, known, total};
    return memchr(known, true, total) ? (Value){.copy = arena_copy(arena, &copy, sizeof copy)}
                                      : (Value){OPTIMISED_OUT};
}
