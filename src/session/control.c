#include "session/control.h"

#include "base/error.h"
#include "session/breakpoints.h"
#include "session/hits.h"
#include "session/passing_breakpoints.h"
#include "session/sources.h"
#include "session/stacks.h"
#include "session/steps.h"
#include "session/tasks.h"
#include "session/traps.h"
#include "session/values.h"

#include <string.h>

struct Control {
    Steps *steps;
    Traps *catchpoints;
    bool has_catchpoints; /* for the code that is loaded now */
    bool stepping;
    bool interrupt_wanted;
    bool has_restarted;
};

/* What to do about one of the target's stops. */
typedef struct {
    bool stays;
    Stop stop;       /* where it stays */
    Motion motion;   /* where it does not */
    uint32_t hidden; /* as in a StepOrder */
    bool releases;
} Verdict;

Control *control_new(Session *session) {
    Control *control = g_new0(Control, 1);
    control->steps = steps_new(session);
    control->catchpoints = traps_new(session->target);
    return control;
}

void control_free(Control *control) {
    steps_free(control->steps);
    traps_free(control->catchpoints);
    g_free(control);
}

static void end_motion(Session *session) {
    Control *control = session->control;
    steps_end(control->steps);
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
        event->may_have_tasks = tasks_can_list(session) && stop_is_from_outside(&session->stop);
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

static bool owns_breakpoint(const Session *session, TargetBreakpointId id) {
    return steps_own_breakpoint(session->control->steps, id) ||
           traps_address_of(session->control->catchpoints, id) != 0;
}

void control_note_command(Session *session) {
    breakpoints_adopt(session, owns_breakpoint);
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
    tasks_note_stop(session->tasks);
    breakpoints_note_stop(session);
    control_announce(session, EVENT_STOPPED);
}

static void stay_as_judged(Session *session, const Verdict *verdict) {
    g_autoptr(Arena) arena = arena_new();
    Stop stop = stop_copy(&verdict->stop, arena);
    if (verdict->hidden > 0) {
        session->target->ops->hide_inlined(session->target, stop.thread, verdict->hidden);
        session_forget_stop(session);
    }
    stay(session, &stop);
}

static Verdict staying(const Stop *stop, StopReason reason, ThreadId thread,
                       const char *description) {
    Verdict verdict = {.stays = true, .stop = *stop};
    verdict.stop.reason = reason;
    verdict.stop.thread = thread;
    verdict.stop.description = description;
    verdict.stop.frame = 0;
    return verdict;
}

static Verdict moving(MotionKind kind, ThreadId thread) {
    return (Verdict){.motion = {.kind = kind, .thread = thread}};
}

static Verdict judge_first_stop(Session *session, const Stop *stop) {
    const Options *options = session->setup.options;
    decoder_set_update(session->decoders);
    breakpoints_arm(session);
    if (stop->reason == STOP_LAUNCHED && session->control->has_restarted) {
        sources_warn_of_newer(session);
    }
    bool runs_on = options->run || options->breakpoints[0];
    if (stop->reason == STOP_LAUNCHED && (!options->batch || session->launch.is_test)) {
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

static uint32_t frame_past_fold(Session *session, ThreadId thread) {
    const GArray *frames = stacks_logical(session, &(StackRef){thread}, 2, &(bool){false}, NULL);
    return frames && frames->len > 1 && g_array_index(frames, LogicalFrame, 0).hidden_count > 0
               ? g_array_index(frames, LogicalFrame, 1).first_native
               : 0;
}

static Verdict failing(Session *session, const Stop *stop, ThreadId thread, const char *message) {
    Verdict verdict = staying(stop, STOP_EXCEPTION, thread, message);
    verdict.stop.frame = frame_past_fold(session, thread);
    return verdict;
}

static Verdict follow_order(Session *session, const Stop *stop, ThreadId thread, StepOrder order) {
    if (!order.arrived) {
        return (Verdict){.motion = order.motion};
    }
    const char *message = arena_string(context_arena(session->context), order.message);
    Verdict verdict = order.is_exception
                          ? failing(session, stop, thread, message)
                          : staying(stop, STOP_STEP, thread, message ? message : "step");
    verdict.hidden = order.hidden;
    if (order.skips_fold) {
        verdict.stop.frame = frame_past_fold(session, thread);
    }
    if (message) {
        session_warn(session, "%s", message);
    }
    return verdict;
}

static void judge_catchpoint(Session *session, const Stop *stop, const Hit *hit, Verdict *verdict) {
    Address address = traps_address_of(session->control->catchpoints, hit->breakpoint);
    for (Decoder *const *at = decoder_set_all(session->decoders); *at && address; at++) {
        Catch found = (*at)->class->judge_catchpoint
                          ? (*at)->class->judge_catchpoint(*at, hit->thread, address)
                          : (Catch){0};
        if (found.error) {
            *verdict = failing(session, stop, hit->thread, found.error);
        }
        verdict->releases |= found.releases;
    }
}

static Verdict judge_hits(Session *session, const TargetEvent *event) {
    Verdict user = {0};
    for (uint32_t i = 0; i < event->hit_count; i++) {
        const Hit *hit = &event->hits[i];
        Stop stop = event->stop;
        uint32_t hidden = 0;
        judge_catchpoint(session, &stop, hit, &user);
        if (!owns_breakpoint(session, hit->breakpoint) && hit_judge(session, hit, &stop, &hidden) &&
            !user.stays) {
            user = (Verdict){.stays = true, .stop = stop, .hidden = hidden};
        }
    }
    ThreadId thread = 0;
    StepOrder order = steps_judge(session->control->steps, event, &thread);
    if (user.stays && session->control->stepping && !order.arrived &&
        user.stop.reason != STOP_EXCEPTION) {
        session_warn(session, "the step ended early, at %s", user.stop.description);
    }
    Verdict step = follow_order(session, &event->stop, thread, order);
    return user.stays || user.releases ? user : step;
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
        session->control->has_catchpoints = false;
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

/* Only a program that is set running gets them: a mere look changes none of its code. */
static void set_catchpoints(Session *session) {
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    for (Decoder *const *at = decoder_set_all(session->decoders); *at; at++) {
        if ((*at)->class->find_catchpoints) {
            (*at)->class->find_catchpoints(*at, addresses);
        }
    }
    traps_set(session->control->catchpoints, addresses);
    session->control->has_catchpoints = true;
}

static bool resume(Session *session, const Motion *motion, GError **error) {
    if (!session->control->has_catchpoints) {
        set_catchpoints(session);
    }
    if (!session->target->ops->resume(session->target, motion, error)) {
        return false;
    }
    control_note_running(session);
    return true;
}

static void handle_stop(Session *session, const TargetEvent *event) {
    const Stop *stop = &event->stop;
    session_forget_stop(session);
    session->is_judging = true;
    Verdict verdict = judge_stop(session, event);
    if (session->pause_wanted && stop->reason != STOP_EXIT) {
        breakpoints_place(session);
        breakpoints_note_stop(session);
        verdict = stop->reason == STOP_INTERRUPT ? moving(MOTION_PROCEED, stop->thread) : verdict;
    }
    session->pause_wanted &= stop->reason == STOP_MODULES_CHANGED;
    session->is_judging = false;
    /* The interrupt may have met a debuggee that had just stopped for a reason of ours. */
    if (!verdict.stays && session->control->interrupt_wanted) {
        verdict = staying(stop, STOP_INTERRUPT, stop->thread, "interrupted");
    }
    g_autoptr(GError) error = NULL;
    if (!verdict.stays &&
        !(verdict.releases ? session->target->ops->release(session->target, &error)
                           : resume(session, &verdict.motion, &error))) {
        session_warn(session, "cannot go on: %s", error->message);
        verdict = staying(stop, STOP_STEP, stop->thread, error->message);
    }
    if (verdict.stays) {
        stay_as_judged(session, &verdict);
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

bool serve_move(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                GError **error) {
    MotionKind kind = request->motion;
    ThreadId thread = request->frame.stack.thread;
    thread = thread ? thread : session->stop.thread;
    StepOrder order = {.motion = {kind, thread}};
    bool is_logical = kind != MOTION_CONTINUE && kind != MOTION_NEXT_INSTRUCTION &&
                      kind != MOTION_STEP_INSTRUCTION;
    if (!require_running_ability(session, error) ||
        (is_logical && !steps_begin(session->control->steps, request, &order, error))) {
        return false;
    }
    Verdict plan = follow_order(session, &session->stop, thread, order);
    if (plan.stays) {
        stay_as_judged(session, &plan);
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
    const char *program = session->launch.program;
    if (program && strchr(program, '/') && !g_file_test(program, G_FILE_TEST_EXISTS) &&
        session->state != SESSION_EXITED) {
        return fail(error, "%s is gone, so this run goes on; build it again", program);
    }
    end_motion(session);
    session_forget_stop(session);
    tasks_drop(session->tasks);
    decoder_set_drop(session->decoders, NULL);

    traps_clear(session->control->catchpoints);
    session->control->has_catchpoints = false;
    session->control->has_restarted = true;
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
