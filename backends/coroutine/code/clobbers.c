#include "coroutine/code/clobbers.h"

#include "program/code/x86.h"

enum {
    SIZE_LIMIT = 2048,
    DEPTH_LIMIT = 4,
};

static const uint32_t all_scratch = ~(uint32_t)PRESERVED_REGISTERS;

static uint32_t find(Program *program, GHashTable *known, Address function, unsigned depth) {
    void *key = GSIZE_TO_POINTER(function);
    void *cached;
    if (g_hash_table_lookup_extended(known, key, NULL, &cached)) {
        return GPOINTER_TO_UINT(cached);
    }
    const Symbol *symbol = program_symbol_at(program, function);
    if (!symbol || symbol->start != function || symbol->size == 0 || symbol->size > SIZE_LIMIT ||
        depth > DEPTH_LIMIT) {
        return all_scratch;
    }
    uint8_t bytes[SIZE_LIMIT];
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    x86_decode(bytes, program_read(program, function, bytes, symbol->size), function, ops);
    uint32_t spoiled = ops->len ? 0 : all_scratch;
    for (uint32_t i = 0; i < ops->len && spoiled != all_scratch; i++) {
        const Op *op = &g_array_index(ops, Op, i);
        Address target = (Address)op->target.number;
        if (op->kind < OP_CALL || op->kind > OP_BRANCH) {
            spoiled |= op->spoiled & all_scratch;
        } else if (op->target.kind != OPERAND_NUMBER) {
            spoiled = all_scratch;
        } else if (target - function >= symbol->size) {
            spoiled |= find(program, known, target, depth + 1);
        }
    }
    g_hash_table_insert(known, key, GUINT_TO_POINTER(spoiled));
    return spoiled;
}

uint32_t clobbers_of(Program *program, GHashTable *known, Address function) {
    return find(program, known, function, 0);
}
