#include "program/code/graph.h"

static int against_node(const void *key, const void *element) {
    Address address = *(const Address *)key;
    const GraphNode *node = element;
    return (address >= node->address + node->length) - (address < node->address);
}

uint32_t graph_node_at(const Graph *graph, Address address) {
    const GraphNode *node =
        bsearch(&address, graph->nodes, graph->count, sizeof *node, against_node);
    return node ? (uint32_t)(node - graph->nodes) : GRAPH_NONE;
}

uint32_t graph_scope_at(const Graph *graph, uint32_t node, uint32_t depth) {
    uint32_t scope = graph->nodes[node].scope;
    while (graph->scopes[scope].depth > depth) {
        scope = graph->scopes[scope].parent;
    }
    return scope;
}

Position graph_position(const Graph *graph, uint32_t node, uint32_t scope) {
    if (graph->nodes[node].scope == scope) {
        return graph->nodes[node].position;
    }
    const GraphScope *call =
        &graph->scopes[graph_scope_at(graph, node, graph->scopes[scope].depth + 1)];
    return call->parent == scope ? call->call_site : (Position){0};
}

/* Ranks in reverse postorder what the root leads to, from `rank` downward. */
static void visit_from(Graph *graph, uint32_t root, Reach reach, uint32_t *rank) {
    typedef struct {
        uint32_t node;
        uint32_t done;
    } Visit;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Visit));
    for (uint32_t next = root; next != GRAPH_NONE || path->len > 0;) {
        if (next != GRAPH_NONE && graph->nodes[next].reach == REACHED_NEVER) {
            graph->nodes[next].reach = reach;
            g_array_append_val(path, ((Visit){next}));
        }
        next = GRAPH_NONE;
        Visit *top = path->len ? &g_array_index(path, Visit, path->len - 1) : NULL;
        if (top && top->done < graph->nodes[top->node].successor_count) {
            next = graph->successors[graph->nodes[top->node].first_successor + top->done++];
        } else if (top) {
            graph->ranks[top->node] = --*rank;
            g_array_set_size(path, path->len - 1);
        }
    }
}

void graph_traverse(Graph *graph) {
    graph->ranks = arena_array(graph->arena, uint32_t, graph->count);
    for (uint32_t i = 0; i < graph->count; i++) {
        const GraphNode *node = &graph->nodes[i];
        graph->ranks[i] = 2 * graph->count + i;
        for (uint32_t j = 0; j < node->successor_count; j++) {
            graph->nodes[graph->successors[node->first_successor + j]].has_predecessor = true;
        }
    }
    visit_from(graph, graph->entry, REACHED_FROM_ENTRY, &(uint32_t){graph->count});
    uint32_t rank = 2 * graph->count;
    for (uint32_t i = 0; i < graph->count; i++) {
        if (graph->nodes[i].is_resumption) {
            visit_from(graph, i, REACHED_BY_RESUMING, &rank);
        }
    }
}

void graph_free(Graph *graph) {
    if (graph) {
        g_clear_pointer(&graph->beginnings, g_hash_table_unref);
        arena_unref(graph->arena);
    }
}
