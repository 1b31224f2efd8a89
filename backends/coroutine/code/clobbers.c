#include "coroutine/code/clobbers.h"

#include "coroutine/code/nodes.h"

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
    g_autoptr(GArray) nodes = nodes_decode(program, function, symbol->size);
    uint32_t spoiled = nodes->len ? 0 : all_scratch;
    for (uint32_t i = 0; i < nodes->len && spoiled != all_scratch; i++) {
        const Node *node = &g_array_index(nodes, Node, i);
        if (!op_has_destination(&node->op)) {
            spoiled |= node->op.spoiled & all_scratch;
        } else if (!node->destination) {
            spoiled = all_scratch;
        } else if (node->destination - function >= symbol->size) {
            spoiled |= find(program, known, node->destination, depth + 1);
        }
    }
    g_hash_table_insert(known, key, GUINT_TO_POINTER(spoiled));
    return spoiled;
}

uint32_t clobbers_of(Program *program, GHashTable *known, Address function) {
    return find(program, known, function, 0);
}
