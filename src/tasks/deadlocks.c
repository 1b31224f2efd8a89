/* Builds the part of the graph in which a cycle can lie, and finds the cycles. */
#include "tasks/holdings.h"
#include "tasks/wait_graph.h"

enum {
    APART_LIMIT = 256, /* tasks that get a group of their own */
    NODES_BETWEEN_REPORTS = 1 << 16,
};

typedef struct {
    WaitGraph *graph;
    GArray *nodes;      /* WaitNode, as far as they have been expanded */
    GArray *successors; /* uint32_t */
    /* Nodes, each plus one. */
    GHashTable *of_thread;
    uint32_t *of_frame;
    GHashTable *of_object; /* by key; one more for those that wait to read */
    GHashTable *writers;   /* by key: a party that waits to write, with no timeout */

    bool *site_blocks; /* whether its frames wait for something that has holders */
    unsigned kinds;    /* of all such objects */
    uint64_t blocked_count;
    bool has_blocked_fibers;
    GArray *edges;    /* WaitEdge */
    GArray *children; /* TaskFrameId */
    GArray *holders;  /* Holder */
} Builder;

static uint32_t add_node(Builder *builder, NodeRole kind, uint32_t index) {
    return g_array_append_vals(builder->graph->meanings, &(NodeMeaning){kind, index}, 1)->len - 1;
}

static uint32_t frame_node(Builder *builder, TaskFrameId frame) {
    if (!builder->of_frame[frame]) {
        builder->of_frame[frame] = add_node(builder, AS_FRAME, frame) + 1;
    }
    return builder->of_frame[frame] - 1;
}

static uint32_t thread_node(const Builder *builder, ThreadId thread) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(builder->of_thread, GSIZE_TO_POINTER(thread))) - 1;
}

static uint32_t object_node(Builder *builder, const WaitEdge *edge) {
    void *key = GSIZE_TO_POINTER(edge->key << 1 | edge->is_shared);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(builder->of_object, key));
    if (!known) {
        GArray *objects = builder->graph->objects;
        known = add_node(builder, AS_OBJECT, g_array_append_val(objects, *edge)->len - 1) + 1;
        g_hash_table_insert(builder->of_object, key, GUINT_TO_POINTER(known));
    }
    return known - 1;
}

static void add_successor(Builder *builder, uint32_t node) {
    g_array_append_val(builder->successors, node);
}

static bool can_block(const WaitEdge *edge) {
    return edge->key && edge->held != HELD_BY_NOBODY && !edge->wait.is_timed &&
           !edge->wait.inferred;
}

/* Each `expand` appends a node's successors. False if it can go on, whatever those do. */
static bool add_wait(Builder *builder, const WaitEdge *edge, WaitNode *node) {
    if (!can_block(edge)) {
        return false;
    }
    if (edge->wait.kind == WAIT_RWLOCK && !edge->is_shared) {
        g_hash_table_insert(builder->writers, GSIZE_TO_POINTER(edge->key),
                            GUINT_TO_POINTER(builder->nodes->len + 1));
    }
    node->is_party = true;
    add_successor(builder, object_node(builder, edge));
    return true;
}

static bool expand_thread(Builder *builder, ThreadId thread, WaitNode *node) {
    const ThreadWait *wait = graph_thread_wait(builder->graph, thread);
    if (wait->joined != NO_TASK_FRAME) {
        node->is_party = true;
        add_successor(builder, frame_node(builder, wait->joined));
        return true;
    }
    return wait->waits && add_wait(builder, &wait->edge, node);
}

static bool expand_frame(Builder *builder, TaskFrameId id, WaitNode *node) {
    WaitGraph *graph = builder->graph;
    const TaskFrame *frame = task_list_frame(graph->tasks, id);
    ThreadId runner = graph_runner(graph, id);
    if (runner) {
        add_successor(builder, thread_node(builder, runner));
        return true;
    }
    if (!frame->verified || (frame->may_move && frame->awaiter == NO_TASK_FRAME) ||
        !graph_frame_waits(graph, id, false, g_array_set_size(builder->edges, 0))) {
        return false;
    }
    graph_children(graph, id, g_array_set_size(builder->children, 0));
    for (guint i = 0; i < builder->edges->len; i++) {
        const WaitEdge *edge = &g_array_index(builder->edges, WaitEdge, i);
        /* The awaiter of a task points to that, in one way or another. */
        bool is_child = edge->wait.kind == WAIT_OTHER && builder->children->len > 0;
        if (!is_child && !add_wait(builder, edge, node)) {
            return false;
        }
    }
    for (guint i = 0; i < builder->children->len; i++) {
        TaskFrameId child = g_array_index(builder->children, TaskFrameId, i);
        if (graph_model(graph, child)->state != FRAME_FINISHED) {
            add_successor(builder, frame_node(builder, child));
        }
    }
    return true;
}

static uint32_t holder_node(Builder *builder, Actor actor) {
    return actor.thread ? thread_node(builder, actor.thread)
                        : frame_node(builder, graph_releaser(builder->graph, actor.frame));
}

/* A lock needs all its holders to go on. A channel needs any, so all must be known; and a thread
 * may have lent its end to another. A reader among readers is kept out only by a writer that waits.
 */
static bool expand_object(Builder *builder, WaitEdge edge, WaitNode *node) {
    holdings_find(builder->graph->holdings, &edge, builder->holders);
    const Holder *holders = (const Holder *)builder->holders->data;
    guint count = builder->holders->len;
    node->needs_all = edge.wait.kind != WAIT_SEMAPHORE && edge.wait.kind != WAIT_CHANNEL;
    if (count > 0 && edge.is_shared && holders->mode == HELD_SHARED) {
        guint writer =
            GPOINTER_TO_UINT(g_hash_table_lookup(builder->writers, GSIZE_TO_POINTER(edge.key)));
        g_array_append_vals(builder->successors, &(uint32_t){writer - 1}, writer > 0);
        return true;
    }
    for (guint i = 0; i < count; i++) {
        if (!node->needs_all &&
            (count != edge.holder_total || holders[i].inferred || holders[i].actor.thread)) {
            return false;
        }
        if (!holders[i].inferred) {
            add_successor(builder, holder_node(builder, holders[i].actor));
        }
    }
    return true;
}

static bool expand_all(Builder *builder) {
    WaitGraph *graph = builder->graph;
    while (builder->nodes->len < graph->meanings->len) {
        NodeMeaning meaning = g_array_index(graph->meanings, NodeMeaning, builder->nodes->len);
        WaitNode node = {builder->successors->len};
        bool may_be_stuck =
            meaning.kind == AS_THREAD
                ? expand_thread(builder, graph->threads[meaning.index].id, &node)
            : meaning.kind == AS_FRAME
                ? expand_frame(builder, meaning.index, &node)
                : expand_object(builder, g_array_index(graph->objects, WaitEdge, meaning.index),
                                &node);
        g_array_set_size(builder->successors, may_be_stuck ? builder->successors->len : node.first);
        node.count = builder->successors->len - node.first;
        g_array_append_val(builder->nodes, node);
        if (builder->nodes->len % NODES_BETWEEN_REPORTS == 0 &&
            !progress_report(context_progress(graph->context), "looking for deadlocks",
                             builder->nodes->len, graph->meanings->len)) {
            return false;
        }
    }
    return true;
}

/* The frames of a site all wait for one kind of thing, so the first speaks for them. */
static void survey_sites(Builder *builder) {
    WaitGraph *graph = builder->graph;
    g_autofree bool *is_seen = g_new0(bool, graph->tasks->sites->len);
    for (TaskFrameId id = 0; id < graph->frame_count; id++) {
        TaskSiteId site = task_list_frame(graph->tasks, id)->site;
        if (!is_seen[site]) {
            is_seen[site] = true;
            graph_frame_waits(graph, id, false, g_array_set_size(builder->edges, 0));
            for (guint i = 0; i < builder->edges->len; i++) {
                const WaitEdge *edge = &g_array_index(builder->edges, WaitEdge, i);
                builder->site_blocks[site] |= edge->key != 0;
                builder->has_blocked_fibers |= edge->key && graph_model(graph, id)->in_fiber;
                builder->kinds |= edge->key ? WAIT_BIT(edge->wait.kind) : 0;
            }
        }
        builder->blocked_count += builder->site_blocks[site];
    }
}

static void add_blocked_frames(Builder *builder) {
    for (TaskFrameId id = 0; id < builder->graph->frame_count; id++) {
        if (builder->site_blocks[task_list_frame(builder->graph->tasks, id)->site]) {
            frame_node(builder, id);
        }
    }
}

/* A cycle has both a waiter and a holder, so it is enough to start from the fewer. All waiters come
 * first where readers may queue behind writers, or a lock may name a fiber that has no guard. */
static void add_starts(Builder *builder) {
    const GArray *held = holdings_gather(builder->graph->holdings, builder->kinds);
    if (builder->blocked_count <= held->len || builder->kinds & WAIT_BIT(WAIT_RWLOCK) ||
        builder->has_blocked_fibers) {
        add_blocked_frames(builder);
        return;
    }
    for (guint i = 0; i < held->len; i++) {
        holder_node(builder, holdings_actor(held, i));
    }
}

static void find_cycles(Builder *builder) {
    WaitGraph *graph = builder->graph;
    if (expand_all(builder)) {
        cycles_clear(&graph->cycles);
        graph->cycles = cycles_find(builder->nodes, builder->successors);
    }
}

static void set_members_apart(Builder *builder, const TaskForest *previous) {
    WaitGraph *graph = builder->graph;
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(TaskFrameId));
    for (guint node = 0; node < builder->nodes->len && leaves->len < APART_LIMIT; node++) {
        NodeMeaning meaning = g_array_index(graph->meanings, NodeMeaning, node);
        if (graph->cycles.is_member[node] && meaning.kind == AS_FRAME &&
            g_array_index(builder->nodes, WaitNode, node).is_party) {
            g_array_append_vals(leaves, &(TaskFrameId){graph_leaf_under(graph, meaning.index)}, 1);
        }
    }
    if (leaves->len > 0) {
        task_forest_set_apart(graph->forest, leaves, previous);
    }
}

void wait_graph_find_deadlocks(WaitGraph *graph, const TaskForest *previous) {
    g_autoptr(GArray) successors = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(WaitEdge));
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(TaskFrameId));
    g_autoptr(GArray) holders = g_array_new(false, false, sizeof(Holder));
    g_autoptr(GHashTable) of_thread = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_object = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *of_frame = g_new0(uint32_t, graph->frame_count);
    g_autofree bool *site_blocks = g_new0(bool, graph->tasks ? graph->tasks->sites->len : 0);
    Builder builder = {graph,   graph->nodes, successors,     of_thread, of_frame, of_object,
                       writers, site_blocks,  .edges = edges, children,  holders};
    graph->has_searched = true;
    for (uint32_t i = 0; i < graph->thread_count; i++) {
        g_hash_table_insert(of_thread, GSIZE_TO_POINTER(graph->threads[i].id),
                            GUINT_TO_POINTER(add_node(&builder, AS_THREAD, i) + 1));
    }
    if (graph->tasks) {
        survey_sites(&builder);
        add_starts(&builder);
    }
    find_cycles(&builder);
    if (graph->tasks && graph->cycles.cycles && graph->cycles.cycles->len > 0) {
        /* Now those behind them are worth counting. */
        add_blocked_frames(&builder);
        find_cycles(&builder);
    }
    if (graph->tasks && !progress_cancelled(context_progress(graph->context))) {
        set_members_apart(&builder, previous);
    }
}
