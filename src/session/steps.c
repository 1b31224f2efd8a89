#include "session/steps.h"

#include "base/error.h"
#include "decode/frames.h"
#include "session/line_step.h"
#include "session/stacks.h"
#include "session/step_plans.h"
#include "session/throws.h"

struct Steps {
    Session *session;
    StepPlans *plans;
    StepPlan *throw_watch; /* one of them, or NULL */
    bool avoids_folds;
};

Steps *steps_new(Session *session) {
    Steps *steps = g_new(Steps, 1);
    *steps = (Steps){session, plans_new(session->target)};
    return steps;
}

void steps_free(Steps *steps) {
    plans_free(steps->plans);
    g_free(steps);
}

void steps_end(Steps *steps) {
    plans_clear(steps->plans);
    steps->throw_watch = NULL;
}

static StepPlan *ask_for_plan(Decoder *decoder, MotionKind motion, const StackRef *stack,
                              const LogicalFrame *frame, GError **error) {
    return decoder && decoder->class->plan && !*error
               ? decoder->class->plan(decoder, motion, stack, frame, error)
               : NULL;
}

static StepPlan *find_plan(Session *session, MotionKind motion, const StackRef *stack,
                           const LogicalFrame *frame, GError **error) {
    StepPlan *plan = ask_for_plan(frame->decoder, motion, stack, frame, error);
    for (Decoder *const *at = decoder_set_all(session->decoders); *at && !plan; at++) {
        plan = *at == frame->decoder ? NULL : ask_for_plan(*at, motion, stack, frame, error);
    }
    return plan;
}

static void watch_throws(Steps *steps, const Motion *motion, bool stays_in_frame,
                         StepOrder *order) {
    StopContext *context = steps->session->context;
    Address cfa = stays_in_frame ? frames_register(context, motion->thread, motion->frame, "cfa")
                                 : UINT64_MAX;
    steps->throw_watch = throws_watch_new(context, motion->thread, cfa);
    if (steps->throw_watch) {
        plans_add(steps->plans, steps->throw_watch, order);
    }
}

/* To wait for a frame to resume is to finish the one that it has called. */
static bool step_in_fiber(Steps *steps, MotionKind kind, LogicalFrame frame, StepOrder *order) {
    StopContext *context = steps->session->context;
    StackRef stack = {0};
    context_enter_fiber(context, &stack, &frame);
    Motion motion = {kind, stack.thread,
                     kind == MOTION_FINISH ? frame.last_native : frame.first_native};
    if (kind == MOTION_AWAIT_RESUME && frame.on_thread) {
        motion.kind = motion.frame > 0 ? MOTION_FINISH : MOTION_NEXT;
        motion.frame -= motion.frame > 0;
    }
    StepPlan *plan =
        frame.on_thread ? line_step_new(steps->session, &motion, LINE_STEP_PARKED) : NULL;
    if (plan) {
        plans_add(steps->plans, plan, order);
    }
    return plan;
}

/* Past the end of a task, a step goes on in the frame that waits for it. */
static void step_in_awaiter(Steps *steps, const FrameRef *ref, MotionKind kind, StepOrder *order) {
    uint32_t end = ref->index + 3; /* a fold lies between */
    const GArray *frames = stacks_logical(steps->session, &ref->stack, end, &(bool){false}, NULL);
    if (!frames || frames->len < end || ref->list != FRAME_IN_LOGICAL) {
        return;
    }
    const LogicalFrame *fold = &g_array_index(frames, LogicalFrame, end - 2);
    if (fold->hidden_count && !fold->inferred && fold[1].in_fiber) {
        step_in_fiber(steps, kind == MOTION_FINISH ? MOTION_AWAIT_RESUME : MOTION_NEXT, fold[1],
                      order);
    }
}

bool steps_begin(Steps *steps, const Request *request, StepOrder *order, GError **error) {
    Session *session = steps->session;
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    Motion motion = order->motion;
    if (frame.in_fiber) {
        return step_in_fiber(steps, motion.kind, frame, order) ||
               fail(error, "ltui cannot tell when that frame resumes");
    }
    motion.frame = motion.kind == MOTION_FINISH ? frame.last_native : frame.first_native;
    /* Only the session knows what a library step is, in native code. */
    MotionKind plain = motion.kind == MOTION_STEP_LIBRARY ? MOTION_STEP : motion.kind;
    StepPlan *plan = find_plan(session, frame.is_script ? motion.kind : plain,
                               &request->frame.stack, &frame, error);
    if (!plan && *error) {
        return false;
    }
    StepPlan *addition = plan && plan->is_addition ? g_steal_pointer(&plan) : NULL;
    if (!plan && plain == MOTION_AWAIT_RESUME) {
        return fail(error, frame.on_thread ? "that frame is not waiting"
                                           : "ltui cannot tell when that frame resumes");
    }
    if (!plan && !frame.on_thread) {
        return fail(error, "that frame is on no thread, so it cannot be stepped");
    }
    steps->avoids_folds =
        plan && plan->enters_calls && motion.kind == MOTION_STEP && !frame.machinery;
    bool needs_help = !plan || (motion.kind == MOTION_STEP_LIBRARY && !frame.is_script) ||
                      (motion.kind == MOTION_STEP && !plan->enters_calls);
    StepPlan *lines =
        needs_help && frame.on_thread
            ? line_step_new(session, &motion, plan ? LINE_STEP_ENTERING : LINE_STEP_WHOLE)
            : NULL;
    order->motion = (Motion){plain, motion.thread, motion.frame};
    if (frame.on_thread && !frame.is_script && (plan || lines)) {
        watch_throws(steps, &motion, !plan, order);
    }
    if (plan) {
        plans_add(steps->plans, plan, order);
    }
    if (order->is_refusal) {
        steps_end(steps);
        return fail(error, "%s", order->message);
    }
    if (lines) {
        plans_add(steps->plans, lines, order);
        step_in_awaiter(steps, &request->frame, motion.kind, order);
    }
    if (addition && lines) {
        plans_add(steps->plans, addition, order);
    } else if (addition) {
        addition->free(addition);
    }
    return true;
}

StepOrder steps_judge(Steps *steps, const TargetEvent *event, ThreadId *thread) {
    *thread = event->stop.thread;
    if (plans_are_empty(steps->plans)) {
        return (StepOrder){event->step_ended || event->stop.reason == STOP_STEP,
                           .motion = {MOTION_PROCEED, *thread}};
    }
    StepOrder order = plans_judge(steps->plans, event, thread);
    /* A decoder does not know what the user's patterns fold. Its traps will end the step later. */
    if (order.arrived && !order.message && steps->avoids_folds && event->step_ended &&
        stacks_is_folded(steps->session, *thread, order.hidden)) {
        return (StepOrder){.motion = {MOTION_CONTINUE, *thread}};
    }
    if (order.arrived && !order.message && steps->throw_watch) {
        order.message = throws_watch_outcome(steps->throw_watch, *thread);
    }
    return order;
}

bool steps_own_breakpoint(const Steps *steps, TargetBreakpointId id) {
    return plans_own_breakpoint(steps->plans, id);
}
