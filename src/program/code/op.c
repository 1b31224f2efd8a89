#include "program/code/op.h"

uint32_t op_split(const Op *op, Op parts[2]) {
    parts[0] = *op;
    if ((op->kind != OP_MOVE && op->kind != OP_MOVE_SIGNED) || op->other.kind == OPERAND_NONE) {
        return 1;
    }
    bool stores = op->target.kind == OPERAND_MEMORY;
    parts[0].other = (Operand){0};
    parts[1] = parts[0];
    /* The load that overwrites the base must come last. */
    Op *second = &parts[stores || op->target.base != op->source.base];
    Operand *memory = stores ? &second->target : &second->source;
    memory->number += memory->size;
    *(stores ? &second->source : &second->target) = op->other;
    parts[0].writeback = 0;
    parts[0].spoiled = stores ? 0 : UINT64_C(1) << parts[0].target.base;
    parts[1].spoiled &= ~parts[0].spoiled;
    return 2;
}

bool condition_holds(Condition condition, unsigned flags) {
    bool less = !(flags & FLAG_SIGN) != !(flags & FLAG_OVERFLOW);
    const bool holds[] = {
        [IF_EQUAL / 2] = flags & FLAG_ZERO,
        [IF_BELOW / 2] = flags & FLAG_BORROW,
        [IF_ABOVE / 2] = !(flags & (FLAG_BORROW | FLAG_ZERO)),
        [IF_LESS / 2] = less,
        [IF_GREATER / 2] = !less && !(flags & FLAG_ZERO),
        [IF_SIGN / 2] = flags & FLAG_SIGN,
        [IF_ALWAYS / 2] = true,
    };
    return holds[condition / 2] != (condition % 2 == 1);
}

uint64_t sign_extend(uint64_t value, unsigned size) {
    unsigned spare = 64 - 8 * CLAMP(size, 1, sizeof value);
    return (uint64_t)((int64_t)(value << spare) >> spare);
}
