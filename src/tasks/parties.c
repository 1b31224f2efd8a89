#include "tasks/parties.h"

#include "program/stacks/stack.h"
#include "tasks/holdings.h"
#include "tasks/object_names.h"
#include "tasks/wait_graph.h"

#include <inttypes.h>

enum {
    HOLDERS_SHOWN = 64,
    NAMING_FRAMES = 4, /* of the program's own, from the innermost */
    CHAIN_REACH = 256,
};

/* The first from `index` on that is not folded; else the last. */
static uint32_t unfolded_from(const GArray *frames, uint32_t index) {
    while (index + 1 < frames->len && g_array_index(frames, LogicalFrame, index).hidden_count) {
        index++;
    }
    return index;
}

static Party thread_party(WaitGraph *graph, ThreadId thread, uint32_t chosen) {
    const GArray *frames = graph->source.thread_stack(graph->source.payload, thread,
                                                      chosen == NO_KNOWN_FRAME ? 2 : chosen + 2);
    Party party = {.frame = {{thread}}};
    if (!frames || frames->len == 0) {
        return party;
    }
    uint32_t innermost = unfolded_from(frames, 0);
    const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, innermost);
    /* Where all are folded, the innermost that has a name tells most. */
    for (uint32_t i = frame->hidden_count, count = i; i-- > 0;) {
        const LogicalFrame *hidden = &g_array_index(frames, LogicalFrame, innermost).hidden[i];
        frame = hidden->function || i + 1 == count ? hidden : frame;
    }
    party.function = frame->function;
    party.position = frame->position;
    party.frame.index = chosen == NO_KNOWN_FRAME ? innermost : unfolded_from(frames, chosen);
    return party;
}

/* Its index in the folded stack of that leaf. */
static uint32_t folded_index(const WaitGraph *graph, TaskFrameId leaf, TaskFrameId frame) {
    uint32_t index = 0;
    for (TaskFrameId at = leaf; at != frame && at != NO_TASK_FRAME;) {
        TaskFrameId above = task_list_frame(graph->tasks, at)->awaiter;
        index += above != NO_TASK_FRAME &&
                 !(graph_model(graph, at)->machinery && graph_model(graph, above)->machinery);
        at = above;
    }
    return index;
}

Party party_of(WaitGraph *graph, Actor actor, bool selects) {
    if (actor.thread) {
        return thread_party(graph, actor.thread, selects ? actor.frame : NO_KNOWN_FRAME);
    }
    TaskFrameId leaf =
        actor.frame < graph->frame_count ? graph_leaf_under(graph, actor.frame) : actor.frame;
    ThreadId runner = graph_runner(graph, leaf) ?: graph_caller(graph, leaf);
    if (runner) {
        return thread_party(graph, runner, NO_KNOWN_FRAME);
    }
    TaskFrameId chosen = task_forest_own_frame(graph->forest, actor.frame);
    LogicalFrame own =
        graph_frame(graph, selects ? task_forest_own_frame(graph->forest, leaf) : chosen);
    Party party = {.task = own.address, .function = own.function, .position = own.position};
    if (task_forest_locate(graph->forest, leaf, &party.frame.stack)) {
        party.frame.index = folded_index(graph, leaf, chosen);
    } else {
        party.frame.stack.task_group = UINT32_MAX;
    }
    return party;
}

static void add_note(const WaitGraph *graph, Wait *wait, const char *note) {
    if (note) {
        wait->note =
            wait->note ? arena_printf(graph->reader.arena, "%s; %s", wait->note, note) : note;
    }
}

static bool is_listed(const GArray *parties, const Party *party) {
    for (guint i = 0; i < parties->len; i++) {
        const Party *other = &g_array_index(parties, Party, i);
        if (other->task == party->task && other->frame.stack.thread == party->frame.stack.thread) {
            return true;
        }
    }
    return false;
}

static void add_holders(WaitGraph *graph, const WaitEdge *edge, Wait *wait) {
    g_autoptr(GArray) holders = g_array_new(false, false, sizeof(Holder));
    g_autoptr(GArray) parties = g_array_new(false, false, sizeof(Party));
    add_note(graph, wait, holdings_find(graph->holdings, edge, holders));
    bool has_doubtful = false;
    for (guint i = 0; i < MIN(holders->len, HOLDERS_SHOWN); i++) {
        Holder holder = g_array_index(holders, Holder, holders->len - 1 - i);
        Party party = party_of(graph, holder.actor, true);
        has_doubtful |= holder.inferred;
        g_array_append_vals(parties, &party, !is_listed(parties, &party));
    }
    wait->holders = arena_elements(graph->reader.arena, parties);
    wait->holder_count = parties->len;
    wait->inferred |= has_doubtful;
    add_note(graph, wait,
             has_doubtful ? "a holder is inferred from a guard that it may have let go" : NULL);
    if (edge->has_lost_owner && parties->len > 0) {
        wait->note = NULL;
    }
    if (holders->len > HOLDERS_SHOWN) {
        add_note(graph, wait,
                 arena_printf(graph->reader.arena, "these are the first %d of %u holders",
                              HOLDERS_SHOWN, holders->len));
    } else if (holders->len > 0 && holders->len < edge->holder_total) {
        add_note(graph, wait,
                 arena_printf(graph->reader.arena, "%u of its %" PRIu64 " holders were found",
                              holders->len, edge->holder_total));
    }
}

typedef struct {
    WaitGraph *graph;
    StackRef stack;
    const WaitEdge *edge;
    ObjectName found;
    uint32_t frames_tried;
    Frame first; /* of the program's own, on a thread */
} Naming;

static bool name_from_frame(void *payload, const LogicalFrame *frame,
                            G_GNUC_UNUSED uint32_t index) {
    Naming *naming = payload;
    WaitGraph *graph = naming->graph;
    /* A script's decoder names its own objects. */
    if (frame->machinery || frame->is_script || !frame->position.line) {
        return true;
    }
    Address address = naming->edge->wait.address;
    if (naming->frames_tried++ == 0) {
        StackRef stack = naming->stack;
        LogicalFrame own = *frame;
        context_enter_fiber(graph->context, &stack, &own);
        bool is_native =
            stack.thread && own.on_thread &&
            program_frame(graph->reader.program, stack.thread, own.first_native, &naming->first);
        naming->found = object_name_as_global(graph->names, is_native ? &naming->first : NULL,
                                              address, naming->edge->type);
    }
    if (!naming->found.name) {
        g_autoptr(GArray) variables = g_array_new(false, false, sizeof(NamedValue));
        graph->source.variables(graph->source.payload, &naming->stack, frame, variables);
        naming->found = object_name_from(graph->names, variables, address, naming->edge->type);
    }
    return !naming->found.name && naming->frames_tried < NAMING_FRAMES;
}

static void add_name(WaitGraph *graph, Actor actor, const WaitEdge *edge, Wait *wait) {
    Naming naming = {graph, {actor.thread}, edge};
    if (actor.thread) {
        graph_each_frame(graph, actor.thread, name_from_frame, &naming);
    }
    TaskFrameId at = actor.thread ? NO_TASK_FRAME : actor.frame;
    for (int i = 0; at != NO_TASK_FRAME && i < CHAIN_REACH; i++) {
        LogicalFrame frame = graph_frame(graph, at);
        at = name_from_frame(&naming, &frame, 0) ? task_list_frame(graph->tasks, at)->awaiter
                                                 : NO_TASK_FRAME;
    }
    if (naming.frames_tried == 0) {
        naming.found = object_name_as_global(graph->names, NULL, wait->address, edge->type);
    } else if (!naming.found.name && naming.first.module) {
        naming.found =
            object_name_from_unit(graph->names, &naming.first, wait->address, edge->type);
    }
    wait->name = naming.found.name;
    wait->address = naming.found.address ?: wait->address;
}

static const Wait *describe(WaitGraph *graph, Actor actor, const WaitEdge *edge) {
    Wait wait = edge->wait;
    if (wait.address && !wait.name) {
        add_name(graph, actor, edge, &wait);
    }
    if (edge->key) {
        add_holders(graph, edge, &wait);
    }
    return arena_copy(graph->reader.arena, &wait, sizeof wait);
}

static int rank_of(const WaitEdge *edge, Address key) {
    if (key && edge->key == key) {
        return 4;
    }
    return edge->wait.kind == WAIT_OTHER ? 1 : edge->wait.kind == WAIT_TIMER ? 2 : 3;
}

/* A library's frames below the program's own may each tell something. A timer that any frame of the
 * chain waits for as well is the timeout. */
static const Wait *task_wait(WaitGraph *graph, TaskFrameId frame, Address key) {
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(WaitEdge));
    TaskFrameId own = task_forest_own_frame(graph->forest, frame);
    guint own_count = G_MAXUINT;
    TaskFrameId at = frame;
    for (int i = 0; at != NO_TASK_FRAME && i < CHAIN_REACH; i++) {
        graph_frame_waits(graph, at, true, edges);
        own_count = at == own ? edges->len : own_count;
        at = graph_model(graph, at)->begins_task ? NO_TASK_FRAME
                                                 : task_list_frame(graph->tasks, at)->awaiter;
    }
    const WaitEdge *best = NULL;
    const Wait *timer = NULL;
    for (guint i = 0; i < edges->len; i++) {
        const WaitEdge *edge = &g_array_index(edges, WaitEdge, i);
        best = i < own_count && (!best || rank_of(edge, key) > rank_of(best, key)) ? edge : best;
        bool is_sooner =
            !timer || !timer->has_due || (edge->wait.has_due && edge->wait.due_in < timer->due_in);
        timer = edge->wait.is_timed && !edge->wait.inferred && is_sooner ? &edge->wait : timer;
    }
    if (!best) {
        return NULL;
    }
    WaitEdge edge = *best;
    if (timer && edge.wait.kind != WAIT_TIMER) {
        edge.wait.is_timed = true;
        edge.wait.has_due = timer->has_due;
        edge.wait.due_in = timer->due_in;
    }
    return describe(graph, (Actor){graph_caller(graph, frame), frame}, &edge);
}

static const Wait *thread_wait(WaitGraph *graph, ThreadId thread) {
    ThreadWait *found = graph_thread_wait(graph, thread);
    TaskFrameId leaf = found->shown || found->joined == NO_TASK_FRAME
                           ? NO_TASK_FRAME
                           : graph_leaf_under(graph, found->joined);
    if (leaf != NO_TASK_FRAME && graph_caller(graph, leaf)) {
        found->shown = task_wait(graph, leaf, 0);
    } else if (leaf != NO_TASK_FRAME) {
        Party task = party_of(graph, (Actor){0, found->joined}, true);
        Wait wait = {WAIT_JOIN, .holders = arena_copy(graph->reader.arena, &task, sizeof task),
                     .holder_count = 1};
        found->shown = arena_copy(graph->reader.arena, &wait, sizeof wait);
    }
    if (!found->shown && found->waits) {
        found->shown = describe(graph, (Actor){thread}, &found->edge);
    }
    return found->shown;
}

const Wait *party_wait(WaitGraph *graph, Actor actor, Address key) {
    return actor.thread ? thread_wait(graph, actor.thread) : task_wait(graph, actor.frame, key);
}

static TaskFrameId leaf_of(const WaitGraph *graph, const StackRef *stack) {
    return stack->thread || !graph->forest
               ? NO_TASK_FRAME
               : task_forest_leaf(graph->forest, stack->task_group, stack->task_instance);
}

ThreadId wait_graph_thread_of(WaitGraph *graph, const StackRef *stack) {
    TaskFrameId leaf = leaf_of(graph, stack);
    return leaf == NO_TASK_FRAME ? stack->thread : graph_runner(graph, leaf);
}

const Wait *wait_graph_wait_of(WaitGraph *graph, const StackRef *stack) {
    TaskFrameId leaf = leaf_of(graph, stack);
    ThreadId thread = wait_graph_thread_of(graph, stack);
    return thread || leaf != NO_TASK_FRAME ? party_wait(graph, (Actor){thread, leaf}, 0) : NULL;
}
