#include "coroutine/code/calls.h"

enum {
    SIZE_LIMIT = 2048,
    DEPTH_LIMIT = 4,
};

/* g++ keeps values in any register across a call of a small function that leaves them alone.
 * `known` is a cache. */
static uint64_t spoiled_by(Program *program, GHashTable *known, Address function, unsigned depth) {
    uint64_t all_scratch = scratch_registers(program->architecture);
    void *key = GSIZE_TO_POINTER(function);
    void *cached;
    if (g_hash_table_lookup_extended(known, key, NULL, &cached)) {
        return GPOINTER_TO_SIZE(cached);
    }
    const Symbol *symbol = program_symbol_at(program, function);
    if (!symbol || symbol->start != function || symbol->size == 0 || symbol->size > SIZE_LIMIT ||
        depth > DEPTH_LIMIT) {
        return all_scratch;
    }
    g_autoptr(GArray) nodes = nodes_decode(program, function, symbol->size);
    uint32_t link = program->architecture->link_register;
    uint64_t spoiled = !nodes->len ? all_scratch : link ? UINT64_C(1) << link : 0;
    for (uint32_t i = 0; i < nodes->len && spoiled != all_scratch; i++) {
        const Node *node = &g_array_index(nodes, Node, i);
        if (!op_has_destination(&node->op)) {
            spoiled |= node->op.spoiled & all_scratch;
        } else if (!node->destination) {
            spoiled = all_scratch;
        } else if (node->destination - function >= symbol->size) {
            spoiled |= spoiled_by(program, known, node->destination, depth + 1);
        }
    }
    g_hash_table_insert(known, key, GSIZE_TO_POINTER(spoiled));
    return spoiled;
}

void calls_refine(Program *program, Compiler compiler, Flow *flow) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < flow->count; i++) {
        Node *node = &flow->nodes[i];
        if (node->op.kind == OP_CALL && function_never_returns(node->callee)) {
            node->op.kind = OP_TRAP;
        } else if (node->op.kind == OP_CALL && node->destination && compiler == COMPILER_GCC) {
            node->op.spoiled = spoiled_by(program, known, node->destination, 0);
        }
    }
}
