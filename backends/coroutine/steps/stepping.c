/* Steps that follow one coroutine instance, across its suspensions and from thread to thread. */
#include "coroutine/steps/steps.h"

#include "base/error.h"
#include "coroutine/links/links.h"
#include "coroutine/stack/activation.h"
#include "coroutine/steps/step_traps.h"
#include "decode/frames.h"

enum {
    /* How many awaiting frames, or native ones, are looked through for an ancestor. */
    ANCESTOR_LIMIT = 64,
    COMBINATOR_DEPTH_LIMIT = 256, /* native frames; senders nest deeply */
};

typedef struct {
    StepPlan base;
    Catalog *catalog;
    MotionKind motion;
    Traps *traps;
    ThreadId thread; /* the one whose stop is being judged */

    /* The instance that is followed; it changes as the step moves to a child or an awaiter. */
    Body *body;
    Address frame;
    uint32_t node;   /* where it stands at the start, if it is running; else NO_NODE */
    bool is_at_node; /* rather than in a call from there */
    bool has_moved;
    bool is_returning;

    GArray *step_traps;
    bool awaits_any_child; /* each coroutine function has a trap */
} Stepper;

static const StepOrder undecided = {.motion.kind = MOTION_PROCEED};

static bool is_decided(StepOrder order) {
    return order.arrived || order.motion.kind != MOTION_PROCEED;
}

static StepOrder moving(const Stepper *stepper, MotionKind kind) {
    return (StepOrder){.motion = {kind, stepper->thread}};
}

static StepOrder arrived_because(const Stepper *stepper, const char *reason) {
    Arena *arena = context_arena(stepper->catalog->context);
    return (StepOrder){
        true, arena_printf(arena, "%s %s", coroutine_name(stepper->body->coroutine), reason)};
}

static void set_traps(const Stepper *stepper) {
    for (uint32_t i = 0; i < stepper->step_traps->len; i++) {
        traps_add(stepper->traps, g_array_index(stepper->step_traps, StepTrap, i).address);
    }
}

static void clear_step_traps(Stepper *stepper) {
    g_array_set_size(stepper->step_traps, 0);
    stepper->awaits_any_child = false;
    traps_clear(stepper->traps);
}

/* Turns the step into a wait for another instance's resumption. */
static StepOrder await_resumption(Stepper *stepper, Body *body, const CoroutineFrame *frame) {
    clear_step_traps(stepper);
    stepper->body = body;
    stepper->frame = frame->address;
    step_traps_for_resumption(body, frame->index, stepper->step_traps);
    step_traps_for_destruction(body->coroutine, stepper->step_traps);
    set_traps(stepper);
    return moving(stepper, MOTION_CONTINUE);
}

/* The frames that await this one, directly or not, nearest first. */
static GArray *find_ancestors(const CoroutineFrame *frame) {
    GArray *ancestors = g_array_new(FALSE, FALSE, sizeof(CoroutineFrame));
    links_awaiters(frame, ancestors);
    for (uint32_t i = 0; i < ancestors->len && i < ANCESTOR_LIMIT; i++) {
        CoroutineFrame ancestor = g_array_index(ancestors, CoroutineFrame, i);
        links_awaiters(&ancestor, ancestors);
    }
    return ancestors;
}

static bool is_on_stack(const Stepper *stepper) {
    Catalog *catalog = stepper->catalog;
    for (uint32_t index = 1; index <= ANCESTOR_LIMIT; index++) {
        Activation caller;
        CoroutineFrame frame;
        if (activation_at(catalog, stepper->thread, index, &caller) &&
            caller.coroutine == stepper->body->coroutine && activation_frame(&caller, &frame) &&
            frame.address == stepper->frame) {
            return !activation_is_suspended(&caller);
        }
    }
    return false;
}

static bool is_awaited(const Stepper *stepper, const CoroutineFrame *frame) {
    g_autoptr(GArray) ancestors = find_ancestors(frame);
    for (uint32_t i = 0; i < ancestors->len; i++) {
        if (g_array_index(ancestors, CoroutineFrame, i).address == stepper->frame) {
            return true;
        }
    }
    return false;
}

/* A combinator starts its branches before it links them. It then runs further out on the stack, in
 * the followed instance's `await_suspend` or as a coroutine that this awaits. */
static bool is_being_started(const Stepper *stepper) {
    for (uint32_t index = 1; index <= COMBINATOR_DEPTH_LIMIT; index++) {
        Activation caller;
        CoroutineFrame frame;
        if (activation_at(stepper->catalog, stepper->thread, index, &caller) &&
            activation_frame(&caller, &frame) == FOUND_SURELY &&
            (frame.address == stepper->frame ||
             (layout_of(caller.coroutine)->is_library && is_awaited(stepper, &frame)))) {
            return true;
        }
    }
    return false;
}

/* Whether the followed instance awaits this one, or has called it. */
static bool is_child(const Stepper *stepper, const CoroutineFrame *frame, bool is_starting) {
    return frame->address != stepper->frame &&
           (is_awaited(stepper, frame) || is_on_stack(stepper) ||
            (is_starting && is_being_started(stepper)));
}

static bool has_yield(const Points *points) {
    for (uint32_t index = 0; index < points->count; index++) {
        if (points->by_index[index].is_yield) {
            return true;
        }
    }
    return false;
}

/* A generator returns to its consumer, and a coroutine that has never suspended to its caller.
 * Anything else would return to the event loop, so that takes a second step. */
static StepOrder return_natively(Stepper *stepper) {
    Catalog *catalog = stepper->catalog;
    Activation own = {0};
    for (uint32_t index = 0; index < ANCESTOR_LIMIT && own.coroutine != stepper->body->coroutine;
         index++) {
        own.coroutine = activation_at(catalog, stepper->thread, index, &own) ? own.coroutine : NULL;
    }
    bool has_caller =
        own.coroutine && (own.has_ramp || has_yield(stepper->body->points) || !stepper->has_moved);
    uint32_t returning = own.last;
    for (uint32_t index = own.last + 1; has_caller && index < own.last + ANCESTOR_LIMIT; index++) {
        const NativeFrame *caller = context_frame(catalog->context, stepper->thread, index);
        Activation other;
        if (activation_at(catalog, stepper->thread, index, &other) &&
            activation_is_suspended(&other)) {
            returning = index = other.last;
        } else if (caller &&
                   is_worth_entering(stepper->body->coroutine, caller->name, caller->position)) {
            clear_step_traps(stepper);
            stepper->is_returning = true;
            return (StepOrder){.motion = {MOTION_FINISH, stepper->thread, returning}};
        } else if (caller && !caller->inlined) {
            returning = index;
        }
    }
    return arrived_because(stepper, "has finished, and no coroutine of yours awaits it");
}

static StepOrder go_to_awaiter(Stepper *stepper, const CoroutineFrame *frame) {
    g_autoptr(GArray) ancestors = find_ancestors(frame);
    for (uint32_t i = 0; i < ancestors->len; i++) {
        const CoroutineFrame *awaiter = &g_array_index(ancestors, CoroutineFrame, i);
        Body *body =
            layout_of(awaiter->coroutine)->is_machinery ? NULL : body_of(awaiter->coroutine);
        if (body && awaiter->state == FRAME_WAITING) {
            return await_resumption(stepper, body, awaiter);
        }
    }
    return return_natively(stepper);
}

static bool read_instance(const Stepper *stepper, const StepTrap *trap, CoroutineFrame *frame) {
    Catalog *catalog = stepper->catalog;
    if (trap->body) {
        return activation_frame_at_node(trap->body, stepper->thread, trap->node, frame) !=
               FOUND_NOTHING;
    }
    return coroutine_frame_read(catalog, frames_argument(catalog->context, stepper->thread, 0),
                                frame);
}

static StepOrder handle_child_trap(Stepper *stepper, const StepTrap *trap,
                                   const CoroutineFrame *frame) {
    bool is_starting = trap->kind == TRAP_CHILD_LINE || frame->state == FRAME_NOT_STARTED;
    if (frame->destroyed || layout_of(trap->coroutine)->is_machinery ||
        !is_child(stepper, frame, is_starting)) {
        return undecided;
    }
    Body *body = body_of(trap->coroutine);
    if (trap->kind == TRAP_CHILD_LINE) {
        trap->body->infos[trap->node].is_line_stop = true;
        return (StepOrder){.arrived = true};
    }
    /* g++'s ramp calls the resume function too, only to suspend at once. */
    bool is_being_created = trap->coroutine->compiler == COMPILER_GCC && frame->index == 0;
    return body && !is_being_created ? await_resumption(stepper, body, frame) : undecided;
}

static StepOrder handle_trap(Stepper *stepper, const StepTrap *trap) {
    CoroutineFrame frame;
    if (!read_instance(stepper, trap, &frame)) {
        return undecided;
    }
    if (trap->kind >= TRAP_CHILD_LINE) {
        return handle_child_trap(stepper, trap, &frame);
    }
    if (frame.address != stepper->frame) {
        return undecided;
    }
    switch (trap->kind) {
    case TRAP_LINE:
    case TRAP_INLINED:
        trap->body->infos[trap->node].is_line_stop = trap->kind == TRAP_LINE;
        return (StepOrder){.arrived = true};
    case TRAP_END:
    case TRAP_YIELD:
        return go_to_awaiter(stepper, &frame);
    case TRAP_DESTROY:
        return arrived_because(stepper, "is being destroyed, so the step ends here");
    case TRAP_CALL:
        return moving(stepper, MOTION_STEP);
    default:
        if (!stepper->awaits_any_child) {
            stepper->awaits_any_child = true;
            step_traps_for_any_resumption(stepper->catalog, stepper->step_traps);
            set_traps(stepper);
        }
        return moving(stepper, MOTION_CONTINUE);
    }
}

/* Handles the traps at an address, from the kind `first` on, until one decides. */
static StepOrder handle_traps(Stepper *stepper, Address address, TrapPurpose first) {
    for (unsigned kind = first; kind <= TRAP_CHILD_RESUME; kind++) {
        for (uint32_t i = 0; i < stepper->step_traps->len; i++) {
            StepTrap trap = g_array_index(stepper->step_traps, StepTrap, i);
            if (trap.address == address && trap.kind == kind) {
                StepOrder order = handle_trap(stepper, &trap);
                if (is_decided(order)) {
                    return order;
                }
                break;
            }
        }
    }
    return undecided;
}

/* A native step into a call has ended. */
static StepOrder judge_call(Stepper *stepper) {
    Catalog *catalog = stepper->catalog;
    const NativeFrame *top = context_frame(catalog->context, stepper->thread, 0);
    const CodePart *part = top ? catalog_part_at(catalog, top->pc) : NULL;
    if (part && part->role == ROLE_RAMP) {
        step_traps_for_child(part->coroutine, stepper->step_traps);
        set_traps(stepper);
    } else if (top && !part && !top->in_system_module &&
               is_worth_entering(stepper->body->coroutine, top->name, top->position) &&
               is_on_stack(stepper)) {
        return (StepOrder){.arrived = true};
    }
    return moving(stepper, MOTION_CONTINUE);
}

static StepOrder judge(StepPlan *plan, G_GNUC_UNUSED Traps *traps, const StepEvent *stop) {
    Stepper *stepper = (Stepper *)plan;
    stepper->thread = stop->thread;
    stepper->has_moved = true;
    if (stepper->is_returning) {
        return stop->step_ended ? (StepOrder){.arrived = true} : undecided;
    }
    StepOrder order = handle_traps(stepper, stop->trap, TRAP_LINE);
    return !is_decided(order) && stop->step_ended ? judge_call(stepper) : order;
}

static void set_first_traps(Stepper *stepper, const CoroutineFrame *frame) {
    Body *body = stepper->body;
    bool is_running = stepper->node != NO_NODE &&
                      body->infos[stepper->node].phase != PHASE_DISPATCH &&
                      body->infos[stepper->node].phase != PHASE_LEAVING;
    uint32_t from = is_running ? stepper->node : points_at(body->points, frame->index)->resume_node;
    if (stepper->motion == MOTION_FINISH) {
        step_traps_for_finish(body, stepper->step_traps);
    } else if (stepper->motion == MOTION_AWAIT_RESUME) {
        step_traps_for_resumption(body, frame->index, stepper->step_traps);
    } else {
        step_traps_for_next(body, from, stepper->motion == MOTION_STEP, stepper->step_traps);
    }
    step_traps_for_destruction(body->coroutine, stepper->step_traps);
}

static StepOrder start(StepPlan *plan, Traps *traps) {
    Stepper *stepper = (Stepper *)plan;
    stepper->traps = traps;
    CoroutineFrame frame;
    if (!coroutine_frame_read(stepper->catalog, stepper->frame, &frame)) {
        return arrived_because(stepper, "has no frame any more");
    }
    if (frame.state == FRAME_FINISHED) {
        return go_to_awaiter(stepper, &frame);
    }
    set_first_traps(stepper, &frame);
    set_traps(stepper);
    /* A trap under the thread's own feet is not hit. */
    StepOrder order =
        stepper->is_at_node
            ? handle_traps(stepper, stepper->body->flow->nodes[stepper->node].op.address,
                           TRAP_INLINED)
            : undecided;
    return is_decided(order) ? order : moving(stepper, MOTION_CONTINUE);
}

static void free_stepper(StepPlan *plan) {
    g_array_unref(((Stepper *)plan)->step_traps);
    g_free(plan);
}

StepPlan *stepping_plan(Catalog *catalog, MotionKind motion, ThreadId thread,
                        const LogicalFrame *frame, GError **error) {
    Body *body = body_of(frame->decoder_data);
    Activation activation = {.node = NO_NODE};
    if (frame->on_thread && (motion == MOTION_AWAIT_RESUME || frame->address == 0 ||
                             !activation_at(catalog, thread, frame->first_native, &activation) ||
                             !activation.body || activation.role == ROLE_DESTROY)) {
        return NULL;
    }
    if (!body) {
        fail(error, "following a suspended coroutine needs its lines in the debug info, and x86-64 "
                    "or AArch64 code");
        return NULL;
    }
    if (frame->state == FRAME_FINISHED) {
        fail(error, "%s has finished, so it will not resume", frame->function);
        return NULL;
    }
    Stepper *stepper = g_new(Stepper, 1);
    *stepper = (Stepper){
        .base = {start, judge, free_stepper, .enters_calls = true},
        .catalog = catalog,
        .motion = motion,
        .thread = thread,
        .body = frame->on_thread ? activation.body : body,
        .frame = frame->address,
        .node = activation.node,
        .is_at_node = activation.is_innermost,
        .step_traps = g_array_new(FALSE, FALSE, sizeof(StepTrap)),
    };
    return &stepper->base;
}
