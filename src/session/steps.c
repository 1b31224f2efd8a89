#include "session/steps.h"

#include "base/error.h"
#include "decode/frames.h"
#include "session/guides.h"
#include "session/line_step.h"
#include "session/stacks.h"
#include "session/throws.h"

struct Steps {
    Session *session;
    Guides *guides;
    Guide *throw_watch; /* one of them, or NULL */
    bool avoids_folds;
};

Steps *steps_new(Session *session) {
    Steps *steps = g_new(Steps, 1);
    *steps = (Steps){session, guides_new(session->target)};
    return steps;
}

void steps_free(Steps *steps) {
    guides_free(steps->guides);
    g_free(steps);
}

void steps_end(Steps *steps) {
    guides_clear(steps->guides);
    steps->throw_watch = NULL;
}

static Guide *ask_for_guide(Decoder *decoder, MotionKind motion, const StackRef *stack,
                            const LogicalFrame *frame, GError **error) {
    return decoder && decoder->class->guide && !*error
               ? decoder->class->guide(decoder, motion, stack, frame, error)
               : NULL;
}

static Guide *find_guide(Session *session, MotionKind motion, const StackRef *stack,
                         const LogicalFrame *frame, GError **error) {
    Guide *guide = ask_for_guide(frame->decoder, motion, stack, frame, error);
    for (Decoder *const *at = decoder_set_all(session->decoders); *at && !guide; at++) {
        guide = *at == frame->decoder ? NULL : ask_for_guide(*at, motion, stack, frame, error);
    }
    return guide;
}

static void watch_throws(Steps *steps, const Motion *motion, bool stays_in_frame,
                         GuideOrder *order) {
    Scene *scene = steps->session->scene;
    Address cfa =
        stays_in_frame ? frames_register(scene, motion->thread, motion->frame, "cfa") : UINT64_MAX;
    steps->throw_watch = throws_watch_new(scene, motion->thread, cfa);
    if (steps->throw_watch) {
        guides_add(steps->guides, steps->throw_watch, order);
    }
}

bool steps_begin(Steps *steps, const Request *request, GuideOrder *order, GError **error) {
    Session *session = steps->session;
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    Motion motion = order->motion;
    motion.frame = motion.kind == MOTION_FINISH ? frame.last_native : frame.first_native;
    /* Only the session knows what a library step is. */
    MotionKind plain = motion.kind == MOTION_STEP_LIBRARY ? MOTION_STEP : motion.kind;
    Guide *guide = find_guide(session, plain, &request->frame.stack, &frame, error);
    if (!guide && *error) {
        return false;
    }
    if (!guide && plain == MOTION_AWAIT_RESUME) {
        return fail(error, frame.on_thread ? "that frame is not waiting"
                                           : "ltui cannot tell when that frame resumes");
    }
    if (!guide && !frame.on_thread) {
        return fail(error, "that frame is on no thread, so it cannot be stepped");
    }
    steps->avoids_folds =
        guide && guide->enters_calls && motion.kind == MOTION_STEP && !frame.machinery;
    bool needs_help = !guide || motion.kind == MOTION_STEP_LIBRARY ||
                      (motion.kind == MOTION_STEP && !guide->enters_calls);
    Guide *lines = needs_help && frame.on_thread ? line_step_new(session, &motion, guide) : NULL;
    order->motion = (Motion){plain, motion.thread, motion.frame};
    if (frame.on_thread && (guide || lines)) {
        watch_throws(steps, &motion, !guide, order);
    }
    if (guide) {
        guides_add(steps->guides, guide, order);
    }
    if (lines) {
        guides_add(steps->guides, lines, order);
    }
    return true;
}

GuideOrder steps_judge(Steps *steps, const TargetEvent *event, ThreadId *thread) {
    *thread = event->stop.thread;
    if (guides_are_empty(steps->guides)) {
        return (GuideOrder){event->step_ended || event->stop.reason == STOP_STEP,
                            .motion = {MOTION_PROCEED, *thread}};
    }
    GuideOrder order = guides_judge(steps->guides, event, thread);
    /* A decoder does not know what the user's patterns fold. Its traps will end the step later. */
    if (order.arrived && !order.message && steps->avoids_folds && event->step_ended &&
        stacks_is_folded(steps->session, *thread, order.hidden)) {
        return (GuideOrder){.motion = {MOTION_CONTINUE, *thread}};
    }
    if (order.arrived && !order.message && steps->throw_watch) {
        order.message = throws_watch_outcome(steps->throw_watch, *thread);
    }
    return order;
}

bool steps_own_breakpoint(const Steps *steps, TargetBreakpointId id) {
    return guides_own_breakpoint(steps->guides, id);
}
