#include "program/code/beginnings.h"

#include <string.h>

enum {
    CALL_REACH = 64,
};

/* What a node is to the line; and, as a visit's state, what the last node with a line was. */
typedef enum {
    NO_LINE,
    OWN_LINE,
    OTHER_LINE,
} Kinship;

typedef struct {
    uint32_t node;
    Kinship last;
} Visit;

typedef struct {
    const Graph *graph;
    Reach reach; /* a search keeps to such nodes */
    uint8_t *kinships;
    bool *is_chosen;
    uint8_t *seen; /* a bit for each state in which a node was reached */
} Search;

static void push_successors(const Graph *graph, uint32_t node, Kinship last, GArray *queue) {
    const GraphNode *at = &graph->nodes[node];
    for (uint32_t i = 0; i < at->successor_count; i++) {
        g_array_append_val(queue, ((Visit){graph->successors[at->first_successor + i], last}));
    }
}

/* Fills `seen`, without going past a chosen node, and empties the queue. */
static void spread(Search *search, GArray *queue, bool leaves_line) {
    memset(search->seen, 0, search->graph->count);
    for (guint i = 0; i < queue->len; i++) {
        Visit at = g_array_index(queue, Visit, i);
        Kinship own = search->kinships[at.node];
        if (search->seen[at.node] >> at.last & 1 ||
            search->graph->nodes[at.node].reach != search->reach) {
            continue;
        }
        search->seen[at.node] |= (uint8_t)(1U << at.last);
        if (!search->is_chosen[at.node] && (leaves_line || own != OTHER_LINE)) {
            push_successors(search->graph, at.node, own == NO_LINE ? at.last : own, queue);
        }
    }
    g_array_set_size(queue, 0);
}

static void spread_from_roots(Search *search, GArray *queue) {
    const Graph *graph = search->graph;
    for (uint32_t i = 0; i < graph->count; i++) {
        bool is_root = search->reach == REACHED_FROM_ENTRY    ? i == graph->entry
                       : search->reach == REACHED_BY_RESUMING ? graph->nodes[i].is_resumption
                                                              : !graph->nodes[i].has_predecessor;
        if (is_root) {
            /* The line in which a future is resumed was begun before. */
            Visit root = {i, search->reach == REACHED_BY_RESUMING ? NO_LINE : OTHER_LINE};
            g_array_append_val(queue, root);
        }
    }
    spread(search, queue, true);
}

static bool was_entered(const Search *search, uint32_t node) {
    return search->kinships[node] == OWN_LINE && search->seen[node] >> OTHER_LINE & 1;
}

static int by_rank(const void *left, const void *right, void *ranks) {
    uint32_t a = ((const uint32_t *)ranks)[*(const uint32_t *)left];
    uint32_t b = ((const uint32_t *)ranks)[*(const uint32_t *)right];
    return (a > b) - (a < b);
}

/* The first call that is sure to follow within the line, or NULL. */
static const GraphNode *first_call(const Search *search, uint32_t node) {
    const Graph *graph = search->graph;
    for (uint32_t reach = 0; reach < CALL_REACH && search->kinships[node] != OTHER_LINE; reach++) {
        const GraphNode *at = &graph->nodes[node];
        if (at->kind == NODE_CALL || at->successor_count != 1) {
            return at->kind == NODE_CALL ? at : NULL;
        }
        node = graph->successors[at->first_successor];
    }
    return NULL;
}

/* An unrolled loop has its lines several times in a row. */
static bool is_copy(const Search *search, uint32_t node, const GArray *chosen) {
    const GraphNode *own = first_call(search, node);
    for (guint i = 0; own && i < chosen->len; i++) {
        const GraphNode *other = first_call(search, g_array_index(chosen, uint32_t, i));
        if (other && other != own && other->callee == own->callee &&
            is_same_line(other->position, own->position) &&
            other->position.column == own->position.column) {
            return true;
        }
    }
    return false;
}

/* A way into the line counts if it can be taken, or taken again, with no other before it. */
static void choose(Search *search, Reach reach, GArray *chosen) {
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_autoptr(GArray) ways_in = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    search->reach = reach;
    spread_from_roots(search, queue);
    for (uint32_t i = 0; i < search->graph->count; i++) {
        g_array_append_vals(ways_in, &i, was_entered(search, i));
    }
    g_array_sort_with_data(ways_in, by_rank, search->graph->ranks);
    for (guint i = 0; i < ways_in->len; i++) {
        uint32_t node = g_array_index(ways_in, uint32_t, i);
        if (i > 0) {
            spread_from_roots(search, queue);
        }
        if (!was_entered(search, node)) {
            push_successors(search->graph, node, OWN_LINE, queue);
            spread(search, queue, true);
        }
        search->is_chosen[node] = was_entered(search, node) || is_copy(search, node, chosen);
        g_array_append_vals(chosen, &node, search->is_chosen[node]);
    }
}

static Search search_new(const Graph *graph, uint32_t scope, Position line) {
    Search search = {graph, REACHED_FROM_ENTRY, g_malloc(graph->count), g_new0(bool, graph->count),
                     g_malloc(graph->count)};
    /* What is no statement was moved there by the optimiser, but may be all that the line has. */
    bool has_statement = false;
    for (uint32_t i = 0; i < graph->count; i++) {
        const GraphNode *node = &graph->nodes[i];
        Position position = graph_position(graph, i, scope);
        bool is_own = is_same_line(position, line);
        bool is_outside = graph_scope_at(graph, i, graph->scopes[scope].depth) != scope;
        bool is_dispatch = node->reach == REACHED_BY_RESUMING &&
                           is_same_line(position, graph->scopes[scope].declaration);
        has_statement |= is_own && node->is_statement;
        search.kinships[i] = is_dispatch                                           ? NO_LINE
                             : is_own                                              ? OWN_LINE
                             : node->is_statement && (position.line || is_outside) ? OTHER_LINE
                                                                                   : NO_LINE;
    }
    for (uint32_t i = 0; has_statement && i < graph->count; i++) {
        search.kinships[i] = graph->nodes[i].is_statement ? search.kinships[i] : NO_LINE;
    }
    return search;
}

static void search_clear(Search *search) {
    g_free(search->kinships);
    g_free(search->is_chosen);
    g_free(search->seen);
}

const GArray *beginnings_of_line(Graph *graph, uint32_t scope, Position line) {
    if (!graph->beginnings) {
        graph->beginnings =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    }
    g_autofree char *key =
        g_strdup_printf("%u %u %s", scope, line.line, line.file ? line.file : "");
    GArray *chosen = g_hash_table_lookup(graph->beginnings, key);
    if (chosen) {
        return chosen;
    }
    chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_hash_table_insert(graph->beginnings, g_steal_pointer(&key), chosen);
    if (line.line != 0) {
        Search search = search_new(graph, scope, line);
        choose(&search, REACHED_FROM_ENTRY, chosen);
        choose(&search, REACHED_BY_RESUMING, chosen);
        /* An exception passes code of many lines, to clean up; only a handler's have no other. */
        if (chosen->len == 0) {
            choose(&search, REACHED_NEVER, chosen);
        }
        search_clear(&search);
    }
    return chosen;
}

static bool has_node(const GArray *nodes, uint32_t node) {
    for (guint i = 0; i < nodes->len; i++) {
        if (g_array_index(nodes, uint32_t, i) == node) {
            return true;
        }
    }
    return false;
}

bool beginnings_include(Graph *graph, uint32_t scope, uint32_t node) {
    return has_node(beginnings_of_line(graph, scope, graph_position(graph, node, scope)), node);
}

uint32_t beginnings_sequel(Graph *graph, uint32_t scope, uint32_t node) {
    Position line = graph_position(graph, node, scope);
    const GArray *all = beginnings_of_line(graph, scope, line);
    if (all->len < 2) {
        return GRAPH_NONE;
    }
    Search search = search_new(graph, scope, line);
    search.reach = graph->nodes[node].reach;
    for (guint i = 0; i < all->len; i++) {
        search.is_chosen[g_array_index(all, uint32_t, i)] = true;
    }
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Visit));
    push_successors(graph, node, OWN_LINE, queue);
    spread(&search, queue, false);
    uint32_t sequel = GRAPH_NONE;
    for (guint i = 0; i < all->len && sequel == GRAPH_NONE; i++) {
        uint32_t other = g_array_index(all, uint32_t, i);
        sequel = other != node && search.seen[other] ? other : GRAPH_NONE;
    }
    search_clear(&search);
    return sequel;
}
