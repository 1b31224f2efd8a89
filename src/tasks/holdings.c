#include "tasks/holdings.h"

#include "decode/frames.h"
#include "decode/locks.h"

#include <string.h>

enum {
    FRAMES_BETWEEN_REPORTS = 1 << 16,
};

typedef struct {
    Holder holder;
    uint32_t next; /* with the same key, plus one */
} Entry;

typedef struct {
    bool is_known;
    unsigned kinds;
    GArray *guards; /* Value: C++'s, each at its offset in the frame */
} SitePlan;

struct Holdings {
    WaitGraph *graph;
    unsigned gathered;
    unsigned wanted; /* of those, the ones in hand */
    GArray *entries;
    GHashTable *by_key; /* the last entry, plus one */
    SitePlan *plans;
    TypeSearch *guards;
    GArray *found;     /* Holding: those of the frame in hand */
    GArray *variables; /* NamedValue: likewise */
    ThreadId thread;   /* in hand */
    /* A wait on a condition releases a mutex behind its guard's back: a library's, unless the
     * program has called the wait itself. */
    bool waits_on_condition;
    bool callee_is_condition;
    bool has_called_wait;
};

Holdings *holdings_new(WaitGraph *graph) {
    Holdings *holdings = g_new(Holdings, 1);
    *holdings = (Holdings){
        .graph = graph,
        .entries = g_array_new(false, false, sizeof(Entry)),
        .by_key = g_hash_table_new(NULL, NULL),
        .plans = g_new0(SitePlan, graph->tasks ? graph->tasks->sites->len : 0),
        .guards = locks_guard_search_new(),
        .found = g_array_new(false, false, sizeof(Holding)),
        .variables = g_array_new(false, false, sizeof(NamedValue)),
    };
    return holdings;
}

void holdings_free(Holdings *holdings) {
    for (guint i = 0; holdings->plans && i < holdings->graph->tasks->sites->len; i++) {
        g_clear_pointer(&holdings->plans[i].guards, g_array_unref);
    }
    g_free(holdings->plans);
    g_array_unref(holdings->entries);
    g_hash_table_unref(holdings->by_key);
    type_search_free(holdings->guards);
    g_array_unref(holdings->found);
    g_array_unref(holdings->variables);
    g_free(holdings);
}

static void add_entry(Holdings *holdings, Actor actor, const Holding *holding) {
    void *key = GSIZE_TO_POINTER(holding->key);
    Entry entry = {{actor, holding->mode, holding->inferred},
                   GPOINTER_TO_UINT(g_hash_table_lookup(holdings->by_key, key))};
    g_array_append_val(holdings->entries, entry);
    g_hash_table_insert(holdings->by_key, key, GUINT_TO_POINTER(holdings->entries->len));
}

static void add_found(Holdings *holdings, Actor actor) {
    for (guint i = 0; i < holdings->found->len; i++) {
        const Holding *holding = &g_array_index(holdings->found, Holding, i);
        if (holdings->wanted & WAIT_BIT(holding->kind)) {
            add_entry(holdings, actor, holding);
        }
    }
    g_array_set_size(holdings->found, 0);
}

/* Appends each live variable that may have a guard of C++'s in it. */
static void list_guards(Holdings *holdings, const StackRef *stack, const LogicalFrame *frame,
                        GArray *guards) {
    WaitGraph *graph = holdings->graph;
    graph->source.variables(graph->source.payload, stack, frame,
                            g_array_set_size(holdings->variables, 0));
    for (guint i = 0; i < holdings->variables->len; i++) {
        const NamedValue *variable = &g_array_index(holdings->variables, NamedValue, i);
        /* One that this line declares may be what is being made. */
        bool is_made = variable->is_parameter || variable->line < frame->position.line;
        if (is_made && !variable->value.error && *variable->name != '(' &&
            type_search_bits(holdings->guards, &graph->reader, variable->value.type)) {
            g_array_append_val(guards, variable->value);
        }
    }
}

/* C has no guards, and an interpreter's frames have thousands of variables. */
static bool is_folded_c(StopContext *context, const StackRef *stack, const LogicalFrame *frame) {
    const NativeFrame *holder =
        frame->machinery && stack->thread
            ? context_frame(context, stack->thread,
                            frames_holder(context, stack->thread, frame->first_native))
            : NULL;
    const char *file = holder ? holder->position.file : NULL;
    return file && (g_str_has_suffix(file, ".c") || g_str_has_suffix(file, ".c.h"));
}

/* Of a frame on a stack. Gives the kinds that any frame at that place can hold. */
static unsigned find_on_stack(Holdings *holdings, const StackRef *stack,
                              const LogicalFrame *frame) {
    const ValueReader *reader = &holdings->graph->reader;
    Decoder *decoder = frame->decoder;
    if (!frame->on_thread || !frame->position.line) {
        return 0;
    }
    if (decoder && decoder->class->holdings) {
        return decoder->class->holdings(decoder, stack, frame, holdings->found);
    }
    if (is_folded_c(holdings->graph->context, stack, frame)) {
        return 0;
    }
    unsigned kinds = 0;
    g_autoptr(GArray) guards = g_array_new(false, false, sizeof(Value));
    list_guards(holdings, stack, frame, guards);
    for (guint i = 0; i < guards->len; i++) {
        Value guard = g_array_index(guards, Value, i);
        kinds |= type_search_bits(holdings->guards, reader, guard.type);
        locks_add_holdings(holdings->guards, reader, guard, holdings->found);
    }
    return kinds;
}

static bool read_thread_frame(void *payload, const LogicalFrame *frame, uint32_t index) {
    Holdings *holdings = payload;
    holdings->has_called_wait |= holdings->callee_is_condition && !frame->machinery;
    holdings->callee_is_condition = frame->function && strcasestr(frame->function, "cond");
    find_on_stack(holdings, &(StackRef){holdings->thread}, frame);
    bool may_have_let_go =
        holdings->waits_on_condition && (frame->machinery || holdings->has_called_wait);
    for (guint i = 0; may_have_let_go && i < holdings->found->len; i++) {
        Holding *holding = &g_array_index(holdings->found, Holding, i);
        holding->inferred |= holding->kind == WAIT_MUTEX;
    }
    add_found(holdings, (Actor){holdings->thread, index});
    return true;
}

static void gather_threads(Holdings *holdings) {
    WaitGraph *graph = holdings->graph;
    for (uint32_t i = 0; i < graph->thread_count; i++) {
        holdings->thread = graph->threads[i].id;
        holdings->callee_is_condition = holdings->has_called_wait = false;
        holdings->waits_on_condition =
            graph_thread_wait(graph, holdings->thread)->edge.wait.kind == WAIT_CONDITION;
        graph_each_frame(graph, holdings->thread, read_thread_frame, holdings);
    }
}

/* Which variables are alive depends on the site alone, so its first frame speaks for all. */
static void make_plan(Holdings *holdings, const LogicalFrame *frame, SitePlan *plan) {
    plan->guards = g_array_new(false, false, sizeof(Value));
    list_guards(holdings, &(StackRef){0}, frame, plan->guards);
    for (guint i = plan->guards->len; i-- > 0;) {
        Value *guard = &g_array_index(plan->guards, Value, i);
        guard->address -= frame->address;
        if (guard->copy || guard->address > INT32_MAX) {
            g_array_remove_index_fast(plan->guards, i);
        } else {
            plan->kinds |=
                type_search_bits(holdings->guards, &holdings->graph->reader, guard->type);
        }
    }
}

static void read_task_frame(Holdings *holdings, TaskFrameId id, SitePlan *plan) {
    LogicalFrame frame = graph_frame(holdings->graph, id);
    Decoder *decoder = frame.decoder;
    if (frame.in_fiber) {
        /* A library's guard may be one that its wait has let go. */
        StackRef stack = {0};
        if (!frame.machinery) {
            context_enter_fiber(holdings->graph->context, &stack, &frame);
        }
        plan->kinds = find_on_stack(holdings, &stack, &frame);
    } else if (!decoder || frame.state == FRAME_RUNNING || frame.state == FRAME_FINISHED) {
        return;
    } else if (decoder->class->holdings) {
        plan->kinds = decoder->class->holdings(decoder, &(StackRef){0}, &frame, holdings->found);
    } else if (!plan->guards) {
        make_plan(holdings, &frame, plan);
    }
    for (guint i = 0; plan->guards && i < plan->guards->len; i++) {
        Value guard = g_array_index(plan->guards, Value, i);
        guard.address += frame.address;
        locks_add_holdings(holdings->guards, &holdings->graph->reader, guard, holdings->found);
    }
    bool is_doubtful = !task_list_frame(holdings->graph->tasks, id)->verified ||
                       (plan->guards && frame.inferred && !frame.has_link_note);
    for (guint i = 0; is_doubtful && i < holdings->found->len; i++) {
        g_array_index(holdings->found, Holding, i).inferred = true;
    }
    add_found(holdings, (Actor){0, id});
}

static void gather_tasks(Holdings *holdings) {
    WaitGraph *graph = holdings->graph;
    for (TaskFrameId id = 0; id < graph->frame_count; id++) {
        SitePlan *plan = &holdings->plans[task_list_frame(graph->tasks, id)->site];
        if (!plan->is_known || plan->kinds & holdings->wanted) {
            plan->is_known = true;
            read_task_frame(holdings, id, plan);
        }
        if (id % FRAMES_BETWEEN_REPORTS == FRAMES_BETWEEN_REPORTS - 1 &&
            !progress_report(context_progress(graph->context), "looking for the holders of locks",
                             id, graph->frame_count)) {
            return;
        }
    }
    const GArray *roots = graph->tasks->roots;
    for (guint i = 0; holdings->wanted & WAIT_BIT(WAIT_JOIN) && i < roots->len; i++) {
        const TaskRoot *root = &g_array_index(roots, TaskRoot, i);
        if (root->key) {
            add_entry(holdings, (Actor){0, root->frame},
                      &(Holding){root->key, WAIT_JOIN, HELD_ALONE});
        }
    }
}

const GArray *holdings_gather(Holdings *holdings, unsigned kinds) {
    holdings->wanted = kinds & ~holdings->gathered;
    holdings->gathered |= kinds;
    if (holdings->wanted) {
        gather_threads(holdings);
    }
    if (holdings->wanted && holdings->graph->tasks) {
        gather_tasks(holdings);
    }
    return holdings->entries;
}

Actor holdings_actor(const GArray *all, guint index) {
    return g_array_index(all, Entry, index).holder.actor;
}

static bool is_same_party(WaitGraph *graph, Actor one, Actor other) {
    return one.thread == other.thread &&
           (one.thread || graph_releaser(graph, one.frame) == graph_releaser(graph, other.frame));
}

/* A coroutine that suspends with a guard leaves its thread as the recorded owner. */
static void keep_owner(const WaitEdge *edge, GArray *holders) {
    Holder best = {{edge->owner, NO_KNOWN_FRAME}, HELD_ALONE};
    uint32_t tasks = 0;
    for (guint i = 0; i < holders->len; i++) {
        Holder holder = g_array_index(holders, Holder, i);
        bool is_task = !holder.actor.thread && !holder.inferred;
        tasks += is_task;
        if (holder.mode == HELD_ALONE && edge->owner && holder.actor.thread == edge->owner) {
            best = (Holder){holder.actor, HELD_ALONE};
            break;
        }
        if (holder.mode == HELD_ALONE && is_task) {
            best = tasks == 1 ? holder : (Holder){{edge->owner, NO_KNOWN_FRAME}, HELD_ALONE};
        }
    }
    g_array_set_size(holders, 0);
    g_array_append_vals(holders, &best, best.actor.thread || best.actor.frame != NO_KNOWN_FRAME);
}

static void append_entries(const Holdings *holdings, Address key, GArray *holders) {
    guint next = GPOINTER_TO_UINT(g_hash_table_lookup(holdings->by_key, GSIZE_TO_POINTER(key)));
    for (; next; next = g_array_index(holdings->entries, Entry, next - 1).next) {
        g_array_append_val(holders, g_array_index(holdings->entries, Entry, next - 1).holder);
    }
}

/* A guard of that fiber's tells the frame. */
static const char *keep_owning_fiber(Holdings *holdings, Address fiber, GArray *holders) {
    for (guint i = holders->len; i-- > 0;) {
        Actor actor = g_array_index(holders, Holder, i).actor;
        if (actor.thread ||
            task_list_frame(holdings->graph->tasks, actor.frame)->address != fiber) {
            g_array_remove_index(holders, i);
        }
    }
    if (holders->len == 0) {
        holdings_gather(holdings, WAIT_BIT(WAIT_JOIN));
        append_entries(holdings, fiber, holders);
    }
    g_array_set_size(holders, MIN(holders->len, 1));
    return holders->len ? NULL : "its owner is not among the parked fibers";
}

static void keep_if(GArray *holders, bool (*keeps)(const Holder *, const WaitEdge *),
                    const WaitEdge *edge) {
    guint kept = 0;
    for (guint i = 0; i < holders->len; i++) {
        g_array_index(holders, Holder, kept) = g_array_index(holders, Holder, i);
        kept += keeps(&g_array_index(holders, Holder, i), edge);
    }
    g_array_set_size(holders, kept);
}

static bool agrees(const Holder *holder, const WaitEdge *edge) {
    return edge->held == HELD_SOMEHOW || edge->held == holder->mode;
}

static bool is_exact(const Holder *holder, G_GNUC_UNUSED const WaitEdge *edge) {
    return !holder->inferred;
}

/* More guards than the object can have: some are left over from a move. */
static bool conflict(WaitGraph *graph, const WaitEdge *edge, const GArray *holders) {
    const Holder *all = (const Holder *)holders->data;
    bool has_alone = false;
    bool has_several = false;
    for (guint i = 0; i < holders->len; i++) {
        has_alone |= all[i].mode == HELD_ALONE;
    }
    for (guint i = 1; has_alone && !has_several && i < holders->len; i++) {
        has_several = !is_same_party(graph, all[0].actor, all[i].actor);
    }
    return has_several || (edge->holder_total && holders->len > edge->holder_total);
}

static const char *why_none(const WaitGraph *graph, const WaitEdge *edge) {
    if (edge->held == HELD_BY_NOBODY || edge->has_lost_owner) {
        return NULL;
    }
    switch (edge->wait.kind) {
    case WAIT_MUTEX:
    case WAIT_RWLOCK:
        return edge->held == HELD_SHARED ? "readers hold it, and it does not record which"
               : graph->tasks            ? "no guard of it can be found"
                                         : "no guard of it can be found on a thread";
    case WAIT_JOIN:
        return "that task is not among the parked ones";
    case WAIT_CHANNEL:
        return "no thread or task has its other end in a variable of its own";
    default:
        return NULL;
    }
}

const char *holdings_find(Holdings *holdings, const WaitEdge *edge, GArray *holders) {
    WaitGraph *graph = holdings->graph;
    g_array_set_size(holders, 0);
    /* Nothing but its owner holds a thread's join. */
    bool has_guards =
        edge->key && !(edge->owner && (edge->wait.kind == WAIT_JOIN || !edge->wait.kind));
    holdings_gather(holdings, has_guards ? WAIT_BIT(edge->wait.kind) : 0);
    append_entries(holdings, edge->key, holders);
    if (edge->owning_fiber) {
        return keep_owning_fiber(holdings, edge->owning_fiber, holders);
    }
    if (edge->owner || edge->has_lost_owner) {
        keep_owner(edge, holders);
        return NULL;
    }
    keep_if(holders, agrees, edge);
    bool had_conflict = conflict(graph, edge, holders);
    if (had_conflict) {
        keep_if(holders, is_exact, edge);
    }
    if (had_conflict && (holders->len == 0 || conflict(graph, edge, holders))) {
        g_array_set_size(holders, 0);
        return "several guards of it were found, and it is not known which is alive";
    }
    if (holders->len > 0 && edge->is_shared &&
        g_array_index(holders, Holder, 0).mode == HELD_SHARED) {
        return "it would share with these, but a writer waits ahead of it";
    }
    return holders->len == 0 && edge->key ? why_none(graph, edge) : NULL;
}
