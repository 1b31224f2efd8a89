#include "coroutine/code/nodes.h"

GArray *nodes_decode(Program *program, Address start, size_t size) {
    g_autofree uint8_t *bytes = g_malloc(size);
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    program->architecture->decode(bytes, program_read(program, start, bytes, size), start, ops);
    GArray *nodes = g_array_sized_new(FALSE, FALSE, sizeof(Node), ops->len);
    for (guint i = 0; i < ops->len; i++) {
        Node node = {g_array_index(ops, Op, i), .home.base = REGISTER_NONE};
        if (op_has_destination(&node.op) && node.op.target.kind == OPERAND_NUMBER) {
            node.destination = (Address)node.op.target.number;
            const Symbol *symbol = program_symbol_at(program, node.destination);
            node.callee = symbol && symbol->start == node.destination ? symbol->name : NULL;
        }
        g_array_append_val(nodes, node);
    }
    return nodes;
}

bool node_list_has(NodeList list, uint32_t node) {
    for (uint32_t i = 0; i < list.count; i++) {
        if (list.nodes[i] == node) {
            return true;
        }
    }
    return false;
}

uint32_t node_list_only(NodeList list) {
    return list.count == 1 ? list.nodes[0] : NO_NODE;
}

NodeSet node_set_new(uint32_t node_count) {
    return (NodeSet){g_new(uint32_t, node_count), .has = g_new0(bool, node_count)};
}

void node_set_clear(NodeSet *set) {
    g_free(set->nodes);
    g_free(set->has);
}

void node_set_add(NodeSet *set, uint32_t node) {
    if (node != NO_NODE && !set->has[node]) {
        set->has[node] = true;
        set->nodes[set->count++] = node;
    }
}

void node_set_add_all(NodeSet *set, NodeList list) {
    for (uint32_t i = 0; i < list.count; i++) {
        node_set_add(set, list.nodes[i]);
    }
}

bool node_set_next(NodeSet *set, uint32_t *node) {
    *node = set->visited < set->count ? set->nodes[set->visited++] : NO_NODE;
    return *node != NO_NODE;
}

NodeList node_set_copy(const NodeSet *set, Arena *arena) {
    return (NodeList){arena_copy(arena, set->nodes, set->count * sizeof *set->nodes), set->count};
}
