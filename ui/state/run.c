#include "state/run.h"

#include "base/error.h"
#include "core/state.h"
#include "git/annotator.h"
#include "state/requests.h"
#include "state/selection.h"
#include "widgets/messages.h"

enum {
    /* Few enough that a held key does not run far on after its release. */
    STEPS_AHEAD_LIMIT = 8,
};

struct Run {
    RunState state;
    uint64_t stop_number;
    TargetInfo info;
    /* The latest of each kind, or NULL. */
    Event *stop;
    Event *breakpoints;
    Event *progress;
    Event *failure;
    Event *other;

    size_t commands_sent;
    bool awaiting_reply; /* to a step or a command */
    bool stepping;
    GQueue steps_ahead; /* MotionKind */
};

Run *run_new(void) {
    Run *run = g_new0(Run, 1);
    return run;
}

void run_free(Run *run) {
    g_clear_pointer(&run->stop, event_free);
    g_clear_pointer(&run->breakpoints, event_free);
    g_clear_pointer(&run->progress, event_free);
    g_clear_pointer(&run->failure, event_free);
    g_clear_pointer(&run->other, event_free);
    g_queue_clear(&run->steps_ahead);
    g_free(run);
}

static void enter(Ui *ui, RunState state, const Event *event) {
    ui->run->state = state;
    ui->run->stop_number = event->stop_number;
    ui->view_serial++;
    if (event->kind != EVENT_FAILED) {
        ui->run->info = event->info;
    }
}

static void take_stop(Ui *ui, const Event *event) {
    Run *run = ui->run;
    run->stepping = false;
    if (event->stop.reason != STOP_STEP) {
        g_queue_clear(&run->steps_ahead);
    }
    if (ui->annotator) {
        annotator_revalidate(ui->annotator);
    }
    if (event->stop.reason == STOP_EXIT) {
        enter(ui, RUN_EXITED, event);
        selection_clear(ui);
    } else {
        enter(ui, RUN_STOPPED, event);
        selection_take_stop(ui, &event->stop);
    }
}

static void take_failure(Ui *ui, const Event *event) {
    if (ui->run->state == RUN_STARTING) {
        ui_quit(ui, EXIT_TARGET_FAILED, event->error);
    }
    enter(ui, RUN_LOST, event);
    selection_clear(ui);
    messages_error(ui, "%s", event->error);
}

static Event **slot_for(Run *run, EventKind kind) {
    switch (kind) {
    case EVENT_STOPPED:
    case EVENT_REFRESHED:
        return &run->stop;
    case EVENT_BREAKPOINTS:
        return &run->breakpoints;
    case EVENT_PROGRESS:
        return &run->progress;
    case EVENT_FAILED:
        return &run->failure;
    default:
        return &run->other;
    }
}

void run_take_event(Ui *ui, Event *event) {
    Run *run = ui->run;
    if (event->kind != EVENT_WARNING) {
        g_clear_pointer(&run->progress, event_free);
    }
    if (event->kind != EVENT_REPLY) {
        Event **slot = slot_for(run, event->kind);
        g_clear_pointer(slot, event_free);
        *slot = event;
    }
    switch (event->kind) {
    case EVENT_REPLY:
        break;
    case EVENT_RUNNING:
        enter(ui, RUN_RUNNING, event);
        selection_take_resume(ui);
        break;
    case EVENT_STOPPED:
        take_stop(ui, event);
        break;
    case EVENT_REFRESHED:
        enter(ui, RUN_STOPPED, event);
        selection_take_refresh(ui);
        break;
    case EVENT_SELECTED:
        ui_select_frame(ui, event->request.frame);
        break;
    case EVENT_WARNING:
        messages_warn(ui, event->text);
        break;
    case EVENT_FAILED:
        take_failure(ui, event);
        break;
    case EVENT_BREAKPOINTS:
    case EVENT_PROGRESS:
        break;
    }
}

void run_send(Ui *ui, const Request *request, ReplyHandler *handler, uint64_t tag) {
    pane_request(ui->source, request, handler, tag);
}

static void on_turn_taken(Pane *pane, Event *reply, G_GNUC_UNUSED uint64_t tag) {
    Run *run = pane->ui->run;
    run->awaiting_reply = false;
    if (reply->error) {
        run->stepping = false;
        g_queue_clear(&run->steps_ahead);
        messages_error(pane->ui, "%s", reply->error);
    }
    event_free(reply);
}

static void take_turn(Ui *ui, Request request) {
    request.frame = ui_selected_frame(ui);
    ui->run->awaiting_reply = true;
    run_send(ui, &request, on_turn_taken, 0);
}

void run_proceed(Ui *ui) {
    Run *run = ui->run;
    bool at_rest = run->state == RUN_EXITED || (run->state == RUN_STOPPED && selection_is_read(ui));
    if (!at_rest || run->awaiting_reply) {
        return;
    }
    const char *command = ui->options->commands[run->commands_sent];
    if (command) {
        run->commands_sent++;
        take_turn(ui, (Request){.kind = REQUEST_COMMAND, .text = command});
    } else if (run->steps_ahead.length > 0) {
        MotionKind motion = GPOINTER_TO_INT(g_queue_pop_head(&run->steps_ahead));
        run->stepping = motion != MOTION_CONTINUE;
        take_turn(ui, (Request){.kind = REQUEST_MOVE, .motion = motion});
    }
}

void run_move(Ui *ui, MotionKind motion) {
    Run *run = ui->run;
    if (run->state != RUN_STOPPED && !(run->state == RUN_RUNNING && run->stepping)) {
        messages_info(ui, "%s", ui_why_not_stopped(ui));
    } else if (run->steps_ahead.length < STEPS_AHEAD_LIMIT) {
        g_queue_push_tail(&run->steps_ahead, GINT_TO_POINTER(motion));
        run_proceed(ui);
    }
}

void run_interrupt(Ui *ui) {
    Run *run = ui->run;
    g_queue_clear(&run->steps_ahead);
    if (run->state != RUN_RUNNING) {
        ui_cancel(ui);
    }
    if (run->state == RUN_RUNNING || run->awaiting_reply) {
        run_send(ui, &(Request){.kind = REQUEST_INTERRUPT}, NULL, 0);
    } else if (run->state != RUN_STARTING && !run->progress && !requests_are_awaited(ui)) {
        messages_info(ui, "Nothing is running. %s leaves.", ui_key_for(ui, "quit"));
    }
}

void run_restart(Ui *ui) {
    g_queue_clear(&ui->run->steps_ahead);
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (pane->class->before_restart) {
            pane->class->before_restart(pane);
        }
    }
    run_send(ui, &(Request){.kind = REQUEST_RESTART}, NULL, 0);
}

const Event *run_progress(const Ui *ui) {
    return ui->run->progress;
}

bool run_may_have_tasks(const Ui *ui) {
    return ui->run->state == RUN_STOPPED && ui->run->stop->may_have_tasks;
}

const char *run_loss(const Ui *ui) {
    const Event *failure = ui->run->failure;
    return failure ? failure->error : NULL;
}

RunState ui_run_state(const Ui *ui) {
    return ui->run->state;
}

const char *ui_why_not_stopped(const Ui *ui) {
    static const char *const reasons[] = {
        [RUN_STARTING] = "Waiting for the program.",
        [RUN_RUNNING] = "The program is running.",
        [RUN_STOPPED] = NULL,
        [RUN_EXITED] = "The program has ended.",
        [RUN_LOST] = "The target is lost.",
    };
    return reasons[ui->run->state];
}

uint64_t ui_stop_number(const Ui *ui) {
    return ui->run->stop_number;
}

const Stop *ui_stop(const Ui *ui) {
    const Event *event = ui->run->stop;
    return event ? &event->stop : NULL;
}

const TargetInfo *ui_target(const Ui *ui) {
    return &ui->run->info;
}

bool ui_can(const Ui *ui, unsigned abilities) {
    return (ui->run->info.abilities & abilities) == abilities;
}

const Page *ui_breakpoints(const Ui *ui) {
    static const Page none = {.is_last = true};
    const Event *event = ui->run->breakpoints;
    return event ? &event->page : &none;
}

Request ui_request_here(const Ui *ui, RequestKind kind) {
    return (Request){kind, ui_stop_number(ui), ui_selected_frame(ui)};
}
