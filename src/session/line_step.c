#include "session/line_step.h"

#include "decode/frames.h"
#include "program/code/beginnings.h"
#include "program/rust_library.h"
#include "session/stacks.h"
#include "session/throws.h"

#include <string.h>

enum {
    /* Within one call of a library, on the search for the user's code that it calls back. */
    LIBRARY_CALL_LIMIT = 150,
    UNWINDING_REACH = 64,
    FIBER_DEPTH_LIMIT = 1024,
};

/* A call that the step is in. */
typedef struct {
    Graph *graph; /* NULL where it is only waited out */
    Address cfa;
    Address return_address;
    Address goal; /* where a linker's stub or a thunk leads */
    uint32_t scope;
    Position line;       /* the one to leave */
    uint32_t first_line; /* see DecoderClass */
    GArray *traps;       /* Address */
} Activation;

typedef struct {
    StepPlan base;
    Session *session;
    StopContext *context;
    MotionKind motion;
    ThreadId thread; /* at first, maybe the stack of a fiber that is parked */
    uint32_t frame;
    Address top; /* of that stack, which a fiber takes from thread to thread; or 0 */
    bool is_parked;
    bool only_enters;
    bool stops_in_folds;
    Activation origin;
    GArray *calls;       /* Activation, outermost first */
    GArray *outer_traps; /* Address: where an exception or a panic may come down */
    Address catch_start;
    uint32_t library_calls;
} Stepper;

static const StepOrder undecided = {.motion.kind = MOTION_PROCEED};

static StepOrder moving(const Stepper *stepper, MotionKind kind) {
    return (StepOrder){.motion = {kind, stepper->is_parked ? 0 : stepper->thread, stepper->frame}};
}

static bool enters(const Stepper *stepper) {
    return stepper->motion == MOTION_STEP || stepper->motion == MOTION_STEP_LIBRARY;
}

static Activation *innermost(const Stepper *stepper) {
    GArray *calls = stepper->calls;
    return calls->len ? &g_array_index(calls, Activation, calls->len - 1) : NULL;
}

static Activation *push(Stepper *stepper, Activation call) {
    call.traps = g_array_new(FALSE, FALSE, sizeof(Address));
    g_array_append_val(stepper->calls, call);
    return innermost(stepper);
}

static void clear_activation(void *call) {
    g_array_unref(((Activation *)call)->traps);
}

/* Forgets the calls that have ended, now that the stack reaches no further down. */
static void pop_up_to(Stepper *stepper, Address sp) {
    while (innermost(stepper) && innermost(stepper)->cfa <= sp) {
        g_array_set_size(stepper->calls, stepper->calls->len - 1);
    }
}

static const NativeFrame *frame_at(const Stepper *stepper, uint32_t index) {
    return context_frame(stepper->context, stepper->thread, index);
}

static uint64_t register_of(const Stepper *stepper, uint32_t index, const char *name) {
    return frames_register(stepper->context, stepper->thread, index, name);
}

static bool calls_push(const Stepper *stepper) {
    return !context_program(stepper->context)->architecture->link_register;
}

/* That of the frame at that index. */
static Activation activation_below(const Stepper *stepper, uint32_t index, Address cfa) {
    Program *program = context_program(stepper->context);
    uint32_t caller = frames_holder(stepper->context, stepper->thread, index) + 1;
    return (Activation){.cfa = cfa,
                        .return_address = calls_push(stepper)
                                              ? program_word(program, cfa - sizeof(Address))
                                              : register_of(stepper, caller, "pc")};
}

/* The thread is at the first instruction of a function. */
static Activation activation_at_entry(const Stepper *stepper) {
    Address sp = register_of(stepper, 0, "sp");
    return activation_below(stepper, 0, calls_push(stepper) ? sp + sizeof(Address) : sp);
}

/* The stack pointer; but lower in a call that has taken no room, since that has not ended. */
static Address stack_reach(const Stepper *stepper) {
    Address sp = register_of(stepper, 0, "sp");
    return sp - (!calls_push(stepper) && register_of(stepper, 0, "cfa") == sp);
}

static bool is_folded(const Stepper *stepper, uint32_t index) {
    return !stepper->stops_in_folds && stacks_is_folded(stepper->session, stepper->thread, index);
}

static uint32_t first_line_of(const Stepper *stepper, uint32_t index) {
    uint32_t line = 0;
    const NativeFrame *frame = frame_at(stepper, index);
    for (Decoder *const *at = decoder_set_all(stepper->session->decoders); *at && frame && !line;
         at++) {
        line = (*at)->class->first_line ? (*at)->class->first_line(*at, stepper->thread, frame) : 0;
    }
    return line;
}

/* That frame, which has a graph if its function does. */
static Activation activation_of(const Stepper *stepper, uint32_t index) {
    Activation call = activation_below(stepper, index, register_of(stepper, index, "cfa"));
    const NativeFrame *frame = frame_at(stepper, index);
    bool is_caller =
        stepper->is_parked || index > frames_holder(stepper->context, stepper->thread, 0);
    call.graph =
        frame ? program_graph(context_program(stepper->context), frame->pc - is_caller) : NULL;
    if (call.graph) {
        call.scope =
            graph_scope_at(call.graph, graph_node_at(call.graph, frame->pc - is_caller),
                           frames_holder(stepper->context, stepper->thread, index) - index);
        call.line = frame->position;
        call.first_line = first_line_of(stepper, index);
    }
    return call;
}

/* A sieve, so that an inlined library needs no traps. The logical stack has the last word. */
static bool is_library_file(StopContext *context, const char *file) {
    const Options *options = context_options(context);
    bool may_be_unfolded = options->unfold_patterns && *options->unfold_patterns;
    return !may_be_unfolded &&
           (context_folds(context, NULL, file) || rust_is_library(NULL, file, NULL));
}

static bool is_new_line(const Stepper *stepper, const Activation *call, uint32_t scope,
                        Position line) {
    /* A closure on the line that is being left, as a macro makes them, is part of that. */
    bool is_origins_part = call->graph != stepper->origin.graph || scope != stepper->origin.scope;
    return line.line &&
           (stepper->stops_in_folds || !is_library_file(stepper->context, line.file)) &&
           !(is_origins_part && is_same_line(line, stepper->origin.line)) &&
           !(scope == call->scope &&
             (is_same_line(line, call->line) || line.line < call->first_line));
}

/* The outermost scope in which the node is a place to stop, from `depth` on; else GRAPH_NONE. */
static uint32_t stop_at(const Stepper *stepper, const Activation *call, uint32_t node,
                        uint32_t depth) {
    Graph *graph = call->graph;
    uint32_t shared = call->scope;
    while (graph_scope_at(graph, node, graph->scopes[shared].depth) != shared) {
        shared = graph->scopes[shared].parent;
    }
    if (stepper->motion == MOTION_FINISH) {
        return shared != call->scope && graph_position(graph, node, shared).line ? shared
                                                                                 : GRAPH_NONE;
    }
    uint32_t deepest = graph->scopes[enters(stepper) ? graph->nodes[node].scope : shared].depth;
    for (depth = MAX(depth, graph->scopes[shared].depth); depth <= deepest; depth++) {
        uint32_t scope = graph_scope_at(graph, node, depth);
        if (is_new_line(stepper, call, scope, graph_position(graph, node, scope)) &&
            beginnings_include(graph, scope, node)) {
            return scope;
        }
    }
    return GRAPH_NONE;
}

/* Whether only running the instruction tells where the step goes on. */
static bool needs_running(const Stepper *stepper, const GraphNode *node) {
    bool may_enter = enters(stepper) &&
                     (stepper->calls->len == 1 || stepper->library_calls < LIBRARY_CALL_LIMIT);
    return node->kind == NODE_COMPUTED_JUMP ||
           (may_enter && (node->kind == NODE_CALL || node->kind == NODE_TAIL_CALL));
}

/* Traps the nearest nodes at which something is to be decided. */
static void look_ahead(const Stepper *stepper, Activation *call, uint32_t from) {
    const Graph *graph = call->graph;
    g_autofree bool *seen = g_new0(bool, graph->count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(queue, from);
    g_array_set_size(call->traps, 0);
    for (guint i = 0; i < queue->len; i++) {
        uint32_t index = g_array_index(queue, uint32_t, i);
        const GraphNode *node = &graph->nodes[index];
        if (seen[index]) {
            continue;
        }
        seen[index] = i > 0;
        if (i > 0 &&
            (needs_running(stepper, node) || stop_at(stepper, call, index, 0) != GRAPH_NONE)) {
            g_array_append_val(call->traps, node->address);
        } else {
            g_array_append_vals(queue, graph->successors + node->first_successor, node->exit_count);
        }
    }
}

static StepOrder run_to_traps(const Stepper *stepper, Traps *traps) {
    g_autoptr(GArray) all = g_array_copy(stepper->outer_traps);
    g_array_append_vals(all, &stepper->catch_start, stepper->catch_start != 0);
    for (guint i = 0; i < stepper->calls->len; i++) {
        const Activation *call = &g_array_index(stepper->calls, Activation, i);
        g_array_append_vals(all, call->traps->data, call->traps->len);
        /* The outermost frame has no caller, and a trap anywhere but in code would do harm. */
        g_array_append_vals(
            all, &call->return_address,
            program_is_code(context_program(stepper->context), call->return_address));
    }
    traps_set(traps, stepper->calls->len ? all : NULL);
    return moving(stepper, MOTION_CONTINUE);
}

static StepOrder retire(Stepper *stepper, Traps *traps) {
    g_array_set_size(stepper->calls, 0);
    return run_to_traps(stepper, traps);
}

/* The thread stands in the innermost call. No scope above `depth` is a place to stop. */
static StepOrder go_on(Stepper *stepper, Traps *traps, uint32_t depth) {
    Activation *call = innermost(stepper);
    uint32_t node =
        call->graph ? graph_node_at(call->graph, register_of(stepper, 0, "pc")) : GRAPH_NONE;
    if (node == GRAPH_NONE) {
        return run_to_traps(stepper, traps);
    }
    for (uint32_t scope; (scope = stop_at(stepper, call, node, depth)) != GRAPH_NONE;) {
        depth = call->graph->scopes[scope].depth + 1;
        if (stepper->only_enters && stepper->calls->len == 1 &&
            depth <= call->graph->scopes[call->scope].depth + 1) {
            return retire(stepper, traps);
        }
        uint32_t index =
            frames_index_of_scope(stepper->context, stepper->thread, call->graph, scope);
        if (stepper->motion == MOTION_FINISH || !is_folded(stepper, index)) {
            return (StepOrder){.arrived = true, .hidden = index};
        }
    }
    if (needs_running(stepper, &call->graph->nodes[node])) {
        return moving(stepper, MOTION_STEP_INSTRUCTION);
    }
    look_ahead(stepper, call, node);
    return run_to_traps(stepper, traps);
}

/* By its name and its type arguments. */
static bool may_call_back(const Graph *graph, const NativeFrame *frame) {
    static const char *const signs[] = {"lambda",     "$_",        "{closure", "{async",
                                        "poll",       "invoke",    "call",     "(*)(",
                                        "operator()", "construct", "make_",    "emplace"};
    Dwarf_Die function = graph->scopes[0].die;
    g_autofree char *names = g_strjoin(" ", "", frame->function, dwarf_diename(&function), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (strstr(names, signs[i])) {
            return !strstr(names, "drop_in_place");
        }
    }
    return false;
}

/* A stub has the name of its function, and a thunk has that after its own. */
static Address goal_of_stub(const Stepper *stepper, Address pc) {
    Program *program = context_program(stepper->context);
    const Symbol *stub = program_symbol_at(program, pc);
    if (!stub) {
        return 0;
    }
    const char *rest = g_str_has_prefix(stub->name, "_ZT") ? strstr(stub->name, "_N") : NULL;
    g_autofree char *name = rest ? g_strconcat("_Z", rest + 1, NULL) : g_strdup(stub->name);
    const Symbol *goal = rest || !stub->is_code ? program_find_symbol(program, name) : NULL;
    return goal && goal->is_code ? goal->start : 0;
}

/* The thread is at the first instruction of a function. */
static StepOrder enter(Stepper *stepper, Traps *traps) {
    stepper->library_calls = stepper->calls->len == 1 ? 0 : stepper->library_calls + 1;
    Activation *call = push(stepper, activation_at_entry(stepper));
    uint32_t holder = frames_holder(stepper->context, stepper->thread, 0);
    const NativeFrame *frame = frame_at(stepper, holder);
    if (!frame || !enters(stepper)) {
        return run_to_traps(stepper, traps);
    }
    call->goal = goal_of_stub(stepper, frame->pc);
    Graph *graph = call->goal ? NULL : program_graph(context_program(stepper->context), frame->pc);
    if (graph) {
        bool is_passed = is_folded(stepper, holder);
        call->first_line = is_passed ? UINT32_MAX : first_line_of(stepper, holder);
        call->graph = !is_passed || may_call_back(graph, frame) ? graph : NULL;
    } else if (call->goal) {
        g_array_append_val(call->traps, call->goal);
    } else if (stepper->motion == MOTION_STEP_LIBRARY ||
               (frame->position.line && !is_folded(stepper, holder))) {
        return (StepOrder){.arrived = true};
    }
    return go_on(stepper, traps, 0);
}

/* The thread has come back to a frame that the step was not in. */
static StepOrder come_back(Stepper *stepper, Traps *traps) {
    if (stepper->only_enters) {
        return retire(stepper, traps);
    }
    uint32_t holder = frames_holder(stepper->context, stepper->thread, 0);
    uint32_t index = 0;
    while (index <= holder && is_folded(stepper, index)) {
        index++;
    }
    Activation call = activation_of(stepper, MIN(index, holder));
    const NativeFrame *frame = frame_at(stepper, MIN(index, holder));
    if (stepper->motion == MOTION_FINISH ||
        (index <= holder && frame && frame->position.line >= MAX(call.first_line, 1))) {
        return (StepOrder){.arrived = true, .hidden = index <= holder ? index : 0};
    }
    if (index > holder) {
        call.first_line = UINT32_MAX;
        call.graph = enters(stepper) && call.graph && may_call_back(call.graph, frame) &&
                             ++stepper->library_calls < LIBRARY_CALL_LIMIT
                         ? call.graph
                         : NULL;
    }
    push(stepper, call);
    return go_on(stepper, traps, 0);
}

/* The thread is about to begin a handler, which is in its caller. */
static StepOrder judge_catch(Stepper *stepper, Traps *traps) {
    Address handler =
        register_of(stepper, frames_holder(stepper->context, stepper->thread, 0) + 1, "cfa");
    bool ends_step = handler >= stepper->origin.cfa + (stepper->motion == MOTION_FINISH);
    if (!ends_step && handler < innermost(stepper)->cfa) {
        return undecided;
    }
    pop_up_to(stepper, ends_step ? UINT64_MAX : handler - 1);
    stepper->motion = stepper->motion == MOTION_FINISH ? MOTION_NEXT : stepper->motion;
    push(stepper, activation_at_entry(stepper));
    return run_to_traps(stepper, traps);
}

/* Whether the thread is on the step's stack, as far as that matters: what lies below the innermost
 * call is passed over anyway. */
static bool is_on_its_stack(const Stepper *stepper, const Activation *call, const StepEvent *stop) {
    if (!stepper->top || stop->step_ended) {
        return stop->thread == stepper->thread;
    }
    uint32_t frame = stop->trap == stepper->catch_start
                         ? frames_holder(stepper->context, stop->thread, 0) + 1
                         : 0;
    Address cfa = frames_register(stepper->context, stop->thread, frame, "cfa")
                      ?: frames_register(stepper->context, stop->thread, frame, "sp");
    return cfa >= call->cfa && cfa <= stepper->top;
}

static StepOrder judge(StepPlan *plan, Traps *traps, const StepEvent *stop) {
    Stepper *stepper = (Stepper *)plan;
    const Activation *call = innermost(stepper);
    if (!call || !is_on_its_stack(stepper, call, stop)) {
        return undecided;
    }
    stepper->thread = stop->thread;
    stepper->is_parked = false;
    if (stop->trap && stop->trap == stepper->catch_start) {
        return judge_catch(stepper, traps);
    }
    Address sp = stack_reach(stepper);
    if (sp >= call->cfa) {
        pop_up_to(stepper, sp);
        return innermost(stepper) ? go_on(stepper, traps, 0) : come_back(stepper, traps);
    }
    bool is_here = register_of(stepper, 0, "cfa") == call->cfa;
    if (call->goal && is_here && stop->trap == call->goal) {
        g_array_set_size(stepper->calls, stepper->calls->len - 1);
        return enter(stepper, traps);
    }
    if (is_here && call->graph &&
        graph_node_at(call->graph, register_of(stepper, 0, "pc")) != GRAPH_NONE) {
        return go_on(stepper, traps, 0);
    }
    return stop->step_ended ? enter(stepper, traps) : undecided;
}

/* Once a panic has begun, no call returns until one that has caught it does. */
static void trap_outer_frames(Stepper *stepper) {
    const NativeFrame *frame = NULL;
    for (uint32_t i = frames_holder(stepper->context, stepper->thread, stepper->frame) + 1;
         i < stepper->frame + UNWINDING_REACH && (frame = frame_at(stepper, i)); i++) {
        g_array_append_vals(stepper->outer_traps, &frame->pc, frame->module && !frame->note);
    }
}

static StepOrder start(StepPlan *plan, Traps *traps) {
    Stepper *stepper = (Stepper *)plan;
    Target *target = stepper->session->target;
    Activation *call = push(stepper, stepper->origin);
    const NativeFrame *frame = frame_at(stepper, stepper->frame);
    if (stepper->session->stop.reason == STOP_EXCEPTION && !stepper->is_parked) {
        trap_outer_frames(stepper);
    }
    if (stepper->motion == MOTION_FINISH && !frame->inlined) {
        call->graph = NULL;
        StepOrder order = run_to_traps(stepper, traps);
        /* The target's own tells what was returned, but takes one fiber's frames for another's. */
        if (!stepper->is_parked &&
            !program_stack_is_fiber(context_program(stepper->context), stepper->thread,
                                    FIBER_DEPTH_LIMIT) &&
            target->ops->can_finish(target, stepper->thread, stepper->frame)) {
            traps_remove(traps, call->return_address);
            order.motion.kind = MOTION_FINISH;
        }
        return order;
    }
    if (stepper->is_parked ||
        stepper->frame > frames_holder(stepper->context, stepper->thread, 0)) {
        look_ahead(stepper, call, graph_node_at(call->graph, frame->pc - 1));
        return run_to_traps(stepper, traps);
    }
    /* From here on, the inlined calls that were hidden are frames again. */
    target->ops->hide_inlined(target, stepper->thread, 0);
    session_forget_stop(stepper->session);
    return go_on(stepper, traps, call->graph->scopes[call->scope].depth + 1);
}

static void free_stepper(StepPlan *plan) {
    g_array_unref(((Stepper *)plan)->calls);
    g_array_unref(((Stepper *)plan)->outer_traps);
    g_free(plan);
}

StepPlan *line_step_new(Session *session, const Motion *motion, LineStepUse use) {
    Program *program = context_program(session->context);
    if (!program->architecture->decode) {
        return NULL;
    }
    Stepper stepper = {{start, judge, free_stepper},
                       session,
                       session->context,
                       motion->kind,
                       motion->thread,
                       motion->frame,
                       program_stack_top(program, motion->thread, FIBER_DEPTH_LIMIT),
                       use == LINE_STEP_PARKED,
                       use == LINE_STEP_ENTERING};
    const NativeFrame *frame = frame_at(&stepper, motion->frame);
    bool leaves = frame && motion->kind == MOTION_FINISH && !frame->inlined &&
                  frame_at(&stepper, motion->frame + 1);
    stepper.origin = activation_of(&stepper, motion->frame);
    if (!stepper.origin.cfa || !(stepper.origin.graph || leaves)) {
        return NULL;
    }
    /* Whoever steps in a wrapper has asked for its lines. */
    stepper.origin.first_line =
        stepper.origin.first_line == UINT32_MAX ? 0 : stepper.origin.first_line;
    stepper.stops_in_folds =
        motion->kind == MOTION_STEP_LIBRARY || is_folded(&stepper, motion->frame);
    stepper.catch_start = throws_catch_start(program);
    stepper.calls = g_array_new(FALSE, FALSE, sizeof(Activation));
    stepper.outer_traps = g_array_new(FALSE, FALSE, sizeof(Address));
    g_array_set_clear_func(stepper.calls, clear_activation);
    return g_memdup2(&stepper, sizeof stepper);
}
