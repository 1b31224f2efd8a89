/* The deadlocks with those behind them, and then everyone else who waits. */
#include "tasks/parties.h"
#include "tasks/wait_graph.h"

#include <inttypes.h>

enum {
    DESCRIBED_LIMIT = 10000, /* members of deadlocks whose waits are named */
};

/* Waiters in the order of their coming, with like ones merged. */
typedef struct {
    GArray *waiters;
    GHashTable *by_look; /* a text -> an index, plus one */
} Rows;

static Rows rows_new(void) {
    return (Rows){g_array_new(false, false, sizeof(Waiter)),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static const Waiter *rows_finish(Rows *rows, Arena *arena, uint32_t *count) {
    const Waiter *waiters = arena_elements(arena, rows->waiters);
    *count = rows->waiters->len;
    g_array_unref(rows->waiters);
    g_hash_table_unref(rows->by_look);
    return waiters;
}

static Waiter waiter_of(WaitGraph *graph, Actor actor, uint64_t count) {
    return (Waiter){party_of(graph, actor, false), count, party_wait(graph, actor, 0)};
}

static void add_thread(WaitGraph *graph, Rows *rows, ThreadId thread) {
    Waiter waiter = waiter_of(graph, (Actor){thread}, 1);
    if (!waiter.wait) {
        return;
    }
    const Party *party = &waiter.party;
    char *look =
        g_strdup_printf("%s %s:%u %" PRIx64, party->function ?: "", party->position.file ?: "",
                        party->position.line, wait_identity(waiter.wait));
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(rows->by_look, look));
    if (known) {
        g_array_index(rows->waiters, Waiter, known - 1).count++;
    } else {
        known = g_array_append_val(rows->waiters, waiter)->len;
    }
    g_hash_table_insert(rows->by_look, look, GUINT_TO_POINTER(known));
}

static NodeMeaning meaning_of(const WaitGraph *graph, uint32_t node) {
    return g_array_index(graph->meanings, NodeMeaning, node);
}

static Actor actor_of(const WaitGraph *graph, uint32_t node) {
    NodeMeaning meaning = meaning_of(graph, node);
    return meaning.kind == AS_THREAD ? (Actor){graph->threads[meaning.index].id}
                                     : (Actor){0, meaning.index};
}

/* A frame on the way may only await the next, or run on a thread. */
static void list_members(WaitGraph *graph, const GArray *cycle, uint32_t *described,
                         Deadlock *deadlock) {
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Waiter));
    for (guint i = 0; i < cycle->len; i++) {
        uint32_t node = g_array_index(cycle, uint32_t, i);
        NodeRole kind = meaning_of(graph, node).kind;
        NodeMeaning next = meaning_of(graph, g_array_index(cycle, uint32_t, (i + 1) % cycle->len));
        if (kind == AS_THREAD || (kind == AS_FRAME && next.kind == AS_OBJECT &&
                                  !graph_caller(graph, meaning_of(graph, node).index))) {
            Actor actor = actor_of(graph, node);
            Address key = next.kind == AS_OBJECT
                              ? g_array_index(graph->objects, WaitEdge, next.index).key
                              : 0;
            Waiter member = {party_of(graph, actor, false), 1,
                             (*described)++ < DESCRIBED_LIMIT ? party_wait(graph, actor, key)
                                                              : NULL};
            g_array_append_val(members, member);
        }
    }
    deadlock->members = arena_elements(graph->reader.arena, members);
    deadlock->member_count = members->len;
}

/* The forest has cut such a cycle, and made a chain of it, in which each frame awaits the one
 * before.
 */
static void add_await_cycle(WaitGraph *graph, uint32_t group, uint32_t instance,
                            GArray *deadlocks) {
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Waiter));
    uint32_t index = 0;
    for (TaskFrameId at = task_forest_leaf(graph->forest, group, instance); at != NO_TASK_FRAME;
         at = task_list_frame(graph->tasks, at)->awaiter) {
        LogicalFrame frame = graph_frame(graph, at);
        TaskFrameId above = task_list_frame(graph->tasks, at)->awaiter;
        Waiter member = {
            {{{0, group, instance}, .index = index}, frame.address, frame.function, frame.position},
            1};
        index +=
            !frame.machinery || above == NO_TASK_FRAME || !graph_model(graph, above)->machinery;
        g_array_prepend_vals(members, &member,
                             !frame.machinery || (above == NO_TASK_FRAME && members->len == 0));
    }
    Waiter *all = arena_elements(graph->reader.arena, members);
    for (guint i = 0; i < members->len; i++) {
        Wait wait = {WAIT_JOIN, .holders = &all[(i + 1) % members->len].party, .holder_count = 1};
        all[i].wait = arena_copy(graph->reader.arena, &wait, sizeof wait);
    }
    g_array_append_vals(deadlocks, &(Deadlock){all, members->len}, 1);
}

static bool is_await_cycle(const WaitGraph *graph, uint32_t group) {
    return task_list_frame(graph->tasks, task_forest_leaf(graph->forest, group, 0))->in_deadlock;
}

typedef struct {
    WaitGraph *graph;
    uint32_t group_count;
    uint64_t *stuck_in_group; /* in or behind a deadlock */
    bool *is_stuck;           /* by leaf */
    Rows *behind;             /* by cycle */
    GHashTable *row_of_group; /* by cycle and group: an index there, plus one */
} Tally;

static void count_stuck_frame(Tally *tally, uint32_t node) {
    WaitGraph *graph = tally->graph;
    TaskFrameId frame = meaning_of(graph, node).index;
    TaskFrameId leaf =
        task_list_frame(graph->tasks, frame)->is_inner ? graph_leaf_under(graph, frame) : frame;
    if (task_list_frame(graph->tasks, leaf)->is_inner || tally->is_stuck[leaf]) {
        return;
    }
    uint32_t group = task_forest_group_of(graph->forest, leaf);
    tally->is_stuck[leaf] = true;
    tally->stuck_in_group[group]++;
    if (graph->cycles.is_member[node] || graph_caller(graph, leaf)) {
        return;
    }
    uint32_t cycle = graph->cycles.cycle_of[node];
    GArray *waiters = tally->behind[cycle].waiters;
    void *key = GSIZE_TO_POINTER((uint64_t)cycle << 32 | group);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(tally->row_of_group, key));
    if (!known) {
        Waiter waiter = waiter_of(graph, (Actor){0, frame}, 0);
        known = g_array_append_val(waiters, waiter)->len;
        g_hash_table_insert(tally->row_of_group, key, GUINT_TO_POINTER(known));
    }
    g_array_index(waiters, Waiter, known - 1).count++;
}

static void count_stuck(Tally *tally) {
    WaitGraph *graph = tally->graph;
    for (uint32_t node = 0; node < graph->nodes->len; node++) {
        uint32_t cycle = graph->cycles.cycle_of[node];
        if (cycle == NO_CYCLE || !g_array_index(graph->nodes, WaitNode, node).is_party) {
            continue;
        }
        if (meaning_of(graph, node).kind == AS_FRAME) {
            count_stuck_frame(tally, node);
        } else if (!graph->cycles.is_member[node]) {
            add_thread(graph, &tally->behind[cycle], actor_of(graph, node).thread);
        }
    }
}

static void add_other_tasks(const Tally *tally, GArray *waiters) {
    WaitGraph *graph = tally->graph;
    for (uint32_t group = 0; group < tally->group_count; group++) {
        uint64_t count =
            task_forest_group_size(graph->forest, group) - tally->stuck_in_group[group];
        TaskFrameId leaf = task_forest_leaf(graph->forest, group, 0);
        for (uint32_t i = 1; count > 0 && tally->is_stuck[leaf]; i++) {
            leaf = task_forest_leaf(graph->forest, group, i);
        }
        if (count > 0 && graph_model(graph, leaf)->state == FRAME_WAITING &&
            !is_await_cycle(graph, group) && !graph_caller(graph, leaf)) {
            Waiter waiter = waiter_of(graph, (Actor){0, leaf}, count);
            waiter.waits_on = graph_model(graph, leaf)->waits_on;
            g_array_append_val(waiters, waiter);
        }
    }
}

static void *object_key(const Waiter *waiter) {
    return GSIZE_TO_POINTER(waiter->wait ? waiter->wait->address : 0);
}

static uint64_t weight_of(const Waiter *waiter, GHashTable *totals) {
    return object_key(waiter) ? GPOINTER_TO_SIZE(g_hash_table_lookup(totals, object_key(waiter)))
                              : waiter->count;
}

static int by_object(const void *left, const void *right, void *totals) {
    uint64_t first = weight_of(left, totals);
    uint64_t second = weight_of(right, totals);
    if (first == second) {
        first = GPOINTER_TO_SIZE(object_key(left));
        second = GPOINTER_TO_SIZE(object_key(right));
    }
    return (first < second) - (first > second);
}

static void sort_by_object(GArray *waiters) {
    g_autoptr(GHashTable) totals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < waiters->len; i++) {
        const Waiter *waiter = &g_array_index(waiters, Waiter, i);
        gsize total = GPOINTER_TO_SIZE(g_hash_table_lookup(totals, object_key(waiter)));
        g_hash_table_insert(totals, object_key(waiter), GSIZE_TO_POINTER(total + waiter->count));
    }
    g_array_sort_with_data(waiters, by_object, totals);
}

static void list_others(const Tally *tally, WaitSummary *summary) {
    WaitGraph *graph = tally->graph;
    Rows others = rows_new();
    for (uint32_t i = 0; i < graph->thread_count; i++) {
        /* The threads are the first nodes. */
        if (graph->cycles.cycle_of[i] == NO_CYCLE) {
            add_thread(graph, &others, graph->threads[i].id);
        }
    }
    add_other_tasks(tally, others.waiters);
    sort_by_object(others.waiters);
    summary->others = rows_finish(&others, graph->reader.arena, &summary->other_count);
}

WaitSummary wait_graph_summary(WaitGraph *graph, bool with_others) {
    WaitSummary summary = {0};
    if (!graph->has_searched) {
        wait_graph_find_deadlocks(graph, NULL);
    }
    if (progress_cancelled(context_progress(graph->context))) {
        return summary;
    }
    const GPtrArray *cycles = graph->cycles.cycles;
    uint32_t group_count = graph->forest ? task_forest_group_count(graph->forest) : 0;
    g_autofree uint64_t *stuck_in_group = g_new0(uint64_t, group_count);
    g_autofree bool *is_stuck = g_new0(bool, graph->tasks ? graph->tasks->frame_count : 0);
    g_autofree Rows *behind = g_new(Rows, cycles->len);
    g_autoptr(GHashTable) row_of_group = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) deadlocks = g_array_new(false, true, sizeof(Deadlock));
    Tally tally = {graph, group_count, stuck_in_group, is_stuck, behind, row_of_group};
    for (guint i = 0; i < cycles->len; i++) {
        behind[i] = rows_new();
    }
    count_stuck(&tally);
    uint32_t described = 0;
    for (guint i = 0; i < cycles->len; i++) {
        Deadlock deadlock = {0};
        list_members(graph, cycles->pdata[i], &described, &deadlock);
        sort_by_object(behind[i].waiters);
        deadlock.behind = rows_finish(&behind[i], graph->reader.arena, &deadlock.behind_count);
        g_array_append_val(deadlocks, deadlock);
    }
    for (uint32_t group = 0; group < group_count; group++) {
        uint32_t count =
            is_await_cycle(graph, group) ? task_forest_group_size(graph->forest, group) : 0;
        for (uint32_t i = 0; i < count && deadlocks->len < CYCLE_LIMIT; i++) {
            add_await_cycle(graph, group, i, deadlocks);
        }
    }
    if (deadlocks->len >= CYCLE_LIMIT || graph->cycles.cut_short) {
        context_warn(graph->context, "there may be more deadlocks than the %u that are listed",
                     deadlocks->len);
    }
    summary.deadlocks = arena_elements(graph->reader.arena, deadlocks);
    summary.deadlock_count = deadlocks->len;
    if (with_others) {
        list_others(&tally, &summary);
    }
    return summary;
}
