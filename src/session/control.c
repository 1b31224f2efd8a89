#include "session/control.h"

#include "base/error.h"
#include "session/breakpoints.h"
#include "session/sources.h"
#include "session/stacks.h"
#include "session/traps.h"
#include "session/values.h"

struct Control {
    Guide *guide;
    Traps *traps;
    bool stepping;
    bool interrupt_wanted;
};

/* What to do about one of the target's stops. */
typedef struct {
    bool stays;
    Stop stop;     /* where it stays */
    Motion motion; /* where it does not */
} Verdict;

Control *control_new(Session *session) {
    Control *control = g_new0(Control, 1);
    control->traps = traps_new(session->target);
    return control;
}

static void drop_guide(Control *control) {
    if (control->guide) {
        control->guide->free(control->guide);
        control->guide = NULL;
    }
}

void control_free(Control *control) {
    drop_guide(control);
    traps_free(control->traps);
    g_free(control);
}

static void end_motion(Session *session) {
    Control *control = session->control;
    drop_guide(control);
    traps_clear(control->traps);
    breakpoints_drop_passing(session);
    control->stepping = false;
    control->interrupt_wanted = false;
}

void control_announce(Session *session, EventKind kind) {
    Event *event = event_new(session, kind);
    event->info = session->target->ops->info(session->target);
    if (kind != EVENT_RUNNING) {
        event->stop = session->stop;
        event->stop_arena = arena_ref(session->stop_texts);
        StopReason reason = session->stop.reason;
        event->may_have_tasks =
            stacks_can_list_tasks(session) &&
            (reason == STOP_ATTACH || reason == STOP_INTERRUPT || reason == STOP_CORE);
    }
    event_post(session, event);
}

void control_note_running(Session *session) {
    if (session->state != SESSION_RUNNING) {
        session->state = SESSION_RUNNING;
        session->stop_number++;
        session_forget_stop(session);
        control_announce(session, EVENT_RUNNING);
    }
}

void control_fail(Session *session, const char *reason) {
    session->state = SESSION_FAILED;
    session->stop_number++;
    Event *event = event_new(session, EVENT_FAILED);
    event->error = arena_string(event->own_arena, reason);
    event_post(session, event);
}

bool control_owns_breakpoint(const Session *session, TargetBreakpointId id) {
    return traps_address_of(session->control->traps, id) != 0;
}

static void stay(Session *session, const Stop *stop) {
    Arena *earlier_texts = session->stop_texts;
    session->stop_texts = arena_new();
    session->stop = stop_copy(stop, session->stop_texts);
    arena_unref(earlier_texts);
    session->state = stop->reason == STOP_EXIT ? SESSION_EXITED : SESSION_STOPPED;
    session->stop_number++;
    end_motion(session);
    values_note_stop(session->values);
    stacks_note_stop(session->stacks);
    breakpoints_note_stop(session);
    control_announce(session, EVENT_STOPPED);
}

static Verdict staying(const Stop *stop, StopReason reason, ThreadId thread,
                       const char *description) {
    Verdict verdict = {.stays = true, .stop = *stop};
    verdict.stop.reason = reason;
    verdict.stop.thread = thread;
    verdict.stop.description = description;
    return verdict;
}

static Verdict moving(MotionKind kind, ThreadId thread) {
    return (Verdict){.motion = {.kind = kind, .thread = thread}};
}

static Verdict judge_first_stop(Session *session, const Stop *stop) {
    const Options *options = session->setup.options;
    decoder_set_update(session->decoders);
    breakpoints_arm(session);
    bool runs_on = options->run || options->breakpoints[0];
    if (stop->reason == STOP_LAUNCHED && !options->batch) {
        /* By `main` the program's libraries are loaded, so a misspelt breakpoint shows there. */
        bool has_main = breakpoints_pass_main(session, !runs_on);
        if (!has_main && !runs_on) {
            return staying(stop, STOP_STEP, stop->thread, "the entry point: there is no 'main'");
        }
    } else if (stop->reason == STOP_CORE || (stop->reason == STOP_ATTACH && !runs_on)) {
        return (Verdict){.stays = true, .stop = *stop};
    } else if (!options->batch) {
        breakpoints_note_stop(session);
    }
    return moving(MOTION_CONTINUE, stop->thread);
}

static void ask_guide(Session *session, const Stop *stop, const GuideStop *at, Verdict *verdict) {
    Control *control = session->control;
    if (verdict->stays) {
        return;
    }
    GuideOrder order = control->guide->judge(control->guide, control->traps, at);
    if (order.arrived) {
        const char *message = arena_string(scene_arena(session->scene), order.message);
        *verdict = staying(stop, STOP_STEP, at->thread, message ? message : "step");
        if (message) {
            session_warn(session, "%s", message);
        }
    } else if (order.motion.kind != MOTION_PROCEED) {
        verdict->motion = order.motion;
    }
}

static Verdict judge_step(Session *session, const TargetEvent *event) {
    Control *control = session->control;
    const Stop *stop = &event->stop;
    bool step_ended = event->step_ended || stop->reason == STOP_STEP;
    Verdict verdict = moving(MOTION_PROCEED, stop->thread);
    if (!control->guide) {
        const char *description = stop->reason == STOP_STEP ? stop->description : "step";
        return step_ended ? staying(stop, STOP_STEP, stop->thread, description) : verdict;
    }
    /* A guide may remove its traps as it judges, so look them all up first. */
    g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(GuideStop));
    for (uint32_t i = 0; i < event->hit_count; i++) {
        const Hit *hit = &event->hits[i];
        GuideStop at = {hit->thread, traps_address_of(control->traps, hit->breakpoint),
                        step_ended && hit->thread == stop->thread};
        if (at.trap) {
            step_ended &= !at.step_ended;
            g_array_append_val(reached, at);
        }
    }
    if (step_ended) {
        GuideStop at = {.thread = stop->thread, .step_ended = true};
        g_array_append_val(reached, at);
    }
    for (guint i = 0; i < reached->len; i++) {
        ask_guide(session, stop, &g_array_index(reached, GuideStop, i), &verdict);
    }
    return verdict;
}

static Verdict judge_hits(Session *session, const TargetEvent *event) {
    Verdict user = {0};
    for (uint32_t i = 0; i < event->hit_count; i++) {
        const Hit *hit = &event->hits[i];
        Stop stop = event->stop;
        if (!control_owns_breakpoint(session, hit->breakpoint) &&
            breakpoints_judge_hit(session, hit, &stop) && !user.stays) {
            user = (Verdict){.stays = true, .stop = stop};
        }
    }
    Verdict step = judge_step(session, event);
    if (user.stays && session->control->stepping && !step.stays) {
        session_warn(session, "the step ended early, at %s", user.stop.description);
    }
    return user.stays ? user : step;
}

static Verdict judge_stop(Session *session, const TargetEvent *event) {
    const Stop *stop = &event->stop;
    switch (stop->reason) {
    case STOP_LAUNCHED:
    case STOP_ATTACH:
    case STOP_CORE:
        return judge_first_stop(session, stop);
    case STOP_MODULES_CHANGED:
        decoder_set_update(session->decoders);
        breakpoints_place(session);
        return judge_hits(session, event);
    case STOP_STEP:
        return judge_hits(session, event);
    case STOP_BREAKPOINT:
    case STOP_WATCHPOINT:
    case STOP_EXCEPTION:
        if (event->hit_count > 0) {
            return judge_hits(session, event);
        }
        break;
    default:
        break;
    }
    return (Verdict){.stays = true, .stop = *stop};
}

static bool resume(Session *session, const Motion *motion, GError **error) {
    if (!session->target->ops->resume(session->target, motion, error)) {
        return false;
    }
    control_note_running(session);
    return true;
}

static void handle_stop(Session *session, const TargetEvent *event) {
    session_forget_stop(session);
    Verdict verdict = judge_stop(session, event);
    const Stop *stop = &event->stop;
    /* The interrupt may have met a debuggee that had just stopped for a reason of ours. */
    if (!verdict.stays && session->control->interrupt_wanted) {
        verdict = staying(stop, STOP_INTERRUPT, stop->thread, "interrupted");
    }
    g_autoptr(GError) error = NULL;
    if (!verdict.stays && !resume(session, &verdict.motion, &error)) {
        session_warn(session, "cannot go on: %s", error->message);
        verdict = staying(stop, STOP_STEP, stop->thread, error->message);
    }
    if (verdict.stays) {
        stay(session, &verdict.stop);
    }
}

void control_await_target(Session *session) {
    g_autoptr(Arena) arena = arena_new();
    TargetEvent event = session->target->ops->wait(session->target, arena);
    switch (event.kind) {
    case TARGET_WOKEN:
        break;
    case TARGET_RESUMED:
        control_note_running(session);
        break;
    case TARGET_STOPPED:
        handle_stop(session, &event);
        break;
    case TARGET_LOST:
        control_fail(session, event.stop.description);
        break;
    }
}

static bool require_running_ability(Session *session, GError **error) {
    return (session->target->ops->info(session->target).abilities & CAN_RUN) ||
           fail(error, "a core file cannot run");
}

static Guide *ask_for_guide(Decoder *decoder, const Request *request, const LogicalFrame *frame,
                            GError **error) {
    return decoder && decoder->class->guide && !*error
               ? decoder->class->guide(decoder, request->motion, &request->frame.stack, frame,
                                       error)
               : NULL;
}

static Guide *find_guide(Session *session, const Request *request, const LogicalFrame *frame,
                         GError **error) {
    Guide *guide = ask_for_guide(frame->decoder, request, frame, error);
    for (Decoder *const *at = decoder_set_all(session->decoders); *at && !guide; at++) {
        guide = *at == frame->decoder ? NULL : ask_for_guide(*at, request, frame, error);
    }
    return guide;
}

/* Chooses the first motion of a step, and its guide if it has one. */
static bool plan_step(Session *session, const Request *request, Verdict *plan, GError **error) {
    Control *control = session->control;
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    control->guide = find_guide(session, request, &frame, error);
    if (control->guide) {
        GuideOrder order = control->guide->start(control->guide, control->traps);
        const char *message = arena_string(scene_arena(session->scene), order.message);
        *plan = order.arrived ? staying(&session->stop, STOP_STEP, plan->motion.thread,
                                        message ? message : "step")
                              : (Verdict){.motion = order.motion};
        return true;
    }
    if (*error) {
        return false;
    }
    if (request->motion == MOTION_AWAIT_RESUME) {
        return fail(error, frame.on_thread ? "that frame is not waiting"
                                           : "ltui cannot tell when that frame resumes");
    }
    plan->motion.frame = request->motion == MOTION_FINISH ? frame.last_native : frame.first_native;
    return frame.on_thread || fail(error, "that frame is on no thread, so it cannot be stepped");
}

bool serve_move(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                GError **error) {
    MotionKind kind = request->motion;
    ThreadId thread = request->frame.stack.thread;
    Verdict plan = moving(kind, thread ? thread : session->stop.thread);
    bool is_logical = kind == MOTION_NEXT || kind == MOTION_STEP || kind == MOTION_FINISH ||
                      kind == MOTION_AWAIT_RESUME;
    if (!require_running_ability(session, error) ||
        (is_logical && !plan_step(session, request, &plan, error))) {
        return false;
    }
    if (plan.stays) {
        stay(session, &plan.stop);
        return true;
    }
    if (!plan.motion.thread) {
        plan.motion.thread = session->stop.thread;
    }
    session->control->stepping = kind != MOTION_CONTINUE;
    if (!resume(session, &plan.motion, error)) {
        end_motion(session);
        return false;
    }
    return true;
}

bool serve_run_to(Session *session, const Request *request, Event *reply, GError **error) {
    return require_running_ability(session, error) &&
           breakpoints_pass(session, &request->breakpoint, error) &&
           serve_move(session, &(Request){.motion = MOTION_CONTINUE}, reply, error);
}

bool serve_interrupt(Session *session, G_GNUC_UNUSED const Request *request,
                     G_GNUC_UNUSED Event *reply, G_GNUC_UNUSED GError **error) {
    if (session->state == SESSION_RUNNING) {
        session->target->ops->interrupt(session->target);
    }
    session->control->interrupt_wanted =
        session->state == SESSION_RUNNING || session->state == SESSION_OPENING;
    return true;
}

bool serve_restart(Session *session, G_GNUC_UNUSED const Request *request,
                   G_GNUC_UNUSED Event *reply, GError **error) {
    Target *target = session->target;
    if (!(target->ops->info(target).abilities & CAN_RESTART)) {
        return fail(error, "only a program that ltui launched can be restarted");
    }
    end_motion(session);
    session_forget_stop(session);
    stacks_drop_tasks(session->stacks);
    decoder_set_drop(session->decoders, NULL);
    breakpoints_disarm(session);
    sources_free(session->sources);
    session->sources = sources_new();
    if (!target->ops->restart(target, error)) {
        /* The earlier process is gone too; another restart can still follow a rebuild. */
        stay(session, &(Stop){.reason = STOP_EXIT, .description = (*error)->message});
        return false;
    }
    control_note_running(session);
    return true;
}

bool serve_let_run(Session *session, G_GNUC_UNUSED const Request *request,
                   G_GNUC_UNUSED Event *reply, GError **error) {
    if (!session->target->ops->let_run) {
        return fail(error, "this target has no later runs");
    }
    end_motion(session);
    session->target->ops->let_run(session->target);
    if (session->state == SESSION_STOPPED) {
        control_note_running(session);
    }
    return true;
}
