#include "sbpf/arithmetic.h"

#include "sbpf/opcode.h"

/* Both operands at the instruction's width, as unsigned and as signed numbers. */
typedef struct {
    int bits;
    uint64_t left;
    uint64_t right;
    int64_t signed_left;
    int64_t signed_right;
} Operands;

static uint64_t cut(uint64_t value, int bits) {
    return bits == 64 ? value : (uint32_t)value;
}

static int64_t with_sign(uint64_t value, int bits) {
    return bits == 64 ? (int64_t)value : (int32_t)value;
}

static Operands operands_of(const Operation *operation, const uint64_t *registers, int bits) {
    uint64_t left = registers[operation->destination];
    uint64_t right = operation->opcode & FROM_REGISTER ? registers[operation->source]
                                                       : (uint64_t)operation->immediate;
    return (Operands){bits, cut(left, bits), cut(right, bits), with_sign(left, bits),
                      with_sign(right, bits)};
}

static bool divide(Operands of, bool wants_remainder, uint64_t *result) {
    if (of.right != 0) {
        *result = wants_remainder ? of.left % of.right : of.left / of.right;
    }
    return of.right != 0;
}

static bool divide_signed(Operands of, bool wants_remainder, uint64_t *result) {
    int64_t lowest = of.bits == 64 ? G_MININT64 : G_MININT32;
    if (of.signed_right == 0 || (of.signed_right == -1 && of.signed_left == lowest)) {
        return false;
    }
    int64_t value =
        wants_remainder ? of.signed_left % of.signed_right : of.signed_left / of.signed_right;
    *result = cut((uint64_t)value, of.bits);
    return true;
}

static bool product(const Operation *operation, const uint64_t *registers, uint64_t *result) {
    int kind = operation->opcode >> 5;
    Operands of = operands_of(operation, registers, operation->opcode >> 4 & 1 ? 64 : 32);
    if (kind < PRODUCT_LOW && !(operation->opcode & FROM_REGISTER)) {
        of.right = (uint32_t)of.right;
    }
    switch (kind) {
    case PRODUCT_HIGH:
        *result = (uint64_t)((__uint128_t)of.left * of.right >> 64);
        return true;
    case PRODUCT_SIGNED_HIGH:
        *result = (uint64_t)((__uint128_t)((__int128_t)of.signed_left * of.signed_right) >> 64);
        return true;
    case PRODUCT_LOW:
        *result = cut(of.left * of.right, of.bits);
        return true;
    case PRODUCT_QUOTIENT:
    case PRODUCT_REMAINDER:
        return divide(of, kind == PRODUCT_REMAINDER, result);
    default:
        return divide_signed(of, kind == PRODUCT_SIGNED_REMAINDER, result);
    }
}

static uint64_t reorder_bytes(const Operation *operation, uint64_t value) {
    int unused = operation->immediate == 16 ? 48 : operation->immediate == 32 ? 32 : 0;
    return (operation->opcode & FROM_REGISTER ? GUINT64_SWAP_LE_BE(value) : value << unused) >>
           unused;
}

static uint64_t combine(int kind, Operands of) {
    unsigned shift = of.right % (unsigned)of.bits;
    switch (kind) {
    case ALU_ADD:
        return of.left + of.right;
    case ALU_SUBTRACT:
        return of.left - of.right;
    case ALU_MULTIPLY:
        return of.left * of.right;
    case ALU_OR:
        return of.left | of.right;
    case ALU_AND:
        return of.left & of.right;
    case ALU_XOR:
        return of.left ^ of.right;
    case ALU_SHIFT_LEFT:
        return of.left << shift;
    case ALU_SHIFT_RIGHT:
        return of.left >> shift;
    case ALU_SHIFT_SIGNED:
        return (uint64_t)(of.signed_left >> shift);
    case ALU_NEGATE:
        return -of.left;
    case ALU_OR_HIGH:
        return of.left | of.right << 32;
    default:
        return of.right;
    }
}

bool arithmetic_result(const Operation *operation, int version, const uint64_t *registers,
                       uint64_t *result) {
    int class = operation->opcode & CLASS_MASK;
    int kind = operation->opcode >> 4;
    bool from_register = operation->opcode & FROM_REGISTER;
    if (class == CLASS_JUMP32) {
        return product(operation, registers, result);
    }
    if (operation->opcode == OPCODE_LOAD_WIDE || kind == ALU_SWAP) {
        *result = kind == ALU_SWAP ? reorder_bytes(operation, registers[operation->destination])
                                   : (uint64_t)operation->immediate;
        return true;
    }
    Operands of = operands_of(operation, registers, class == CLASS_ALU64 ? 64 : 32);
    if (kind == ALU_DIVIDE || kind == ALU_REMAINDER) {
        return divide(of, kind == ALU_REMAINDER, result);
    }
    bool is_reversed = version == 2 && kind == ALU_SUBTRACT && !from_register;
    uint64_t value = is_reversed ? of.right - of.left : combine(kind, of);
    bool extends_sign = version == 2 ? kind == ALU_MOVE && from_register : kind <= ALU_MULTIPLY;
    *result = extends_sign ? (uint64_t)with_sign(value, of.bits) : cut(value, of.bits);
    return true;
}

bool arithmetic_branches(const Operation *branch, const uint64_t *registers) {
    Operands of =
        operands_of(branch, registers, (branch->opcode & CLASS_MASK) == CLASS_JUMP32 ? 32 : 64);
    switch (branch->opcode >> 4) {
    case JUMP_EQUAL:
        return of.left == of.right;
    case JUMP_UNEQUAL:
        return of.left != of.right;
    case JUMP_ANY_BIT:
        return (of.left & of.right) != 0;
    case JUMP_ABOVE:
        return of.left > of.right;
    case JUMP_NOT_BELOW:
        return of.left >= of.right;
    case JUMP_BELOW:
        return of.left < of.right;
    case JUMP_NOT_ABOVE:
        return of.left <= of.right;
    case JUMP_GREATER:
        return of.signed_left > of.signed_right;
    case JUMP_NOT_LESS:
        return of.signed_left >= of.signed_right;
    case JUMP_LESS:
        return of.signed_left < of.signed_right;
    case JUMP_NOT_GREATER:
        return of.signed_left <= of.signed_right;
    default:
        return true;
    }
}
