#include "loop/execution.h"

#include "panes/classes.h"
#include "session/script.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/messages.h"

enum {
    /* Few enough that a held key does not run far on after its release. */
    QUEUED_STEP_LIMIT = 8,
};

struct Execution {
    Script script;
    GQueue queued_steps; /* MotionKind */
    bool step_pending;   /* it is sent, and not answered yet */
    bool stepping;
};

Execution *execution_new(const Options *options) {
    Execution *execution = g_new0(Execution, 1);
    execution->script.commands = options->commands;
    return execution;
}

static void abandon_steps(Ui *ui, const char *error) {
    ui->execution->stepping = false;
    g_queue_clear(&ui->execution->queued_steps);
    messages_error(ui, "%s", error);
}

void execution_take_event(Ui *ui, const Event *event) {
    Execution *execution = ui->execution;
    if (script_take_event(&execution->script, event) && event->error) {
        abandon_steps(ui, event->error);
    }
    if (event->kind == EVENT_STOPPED) {
        execution->stepping = false;
        if (event->stop.reason != STOP_STEP) {
            g_queue_clear(&execution->queued_steps);
        }
    }
}

static void on_step_begun(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Ui *ui = owner;
    ui->execution->step_pending = false;
    if (reply->error) {
        abandon_steps(ui, reply->error);
    }
    event_free(reply);
}

void execution_proceed(Ui *ui) {
    Execution *execution = ui->execution;
    /* Both are about the selected frame, which is not known until the stack is read. */
    if (!selection_is_read(ui) || execution->step_pending) {
        return;
    }
    if (!script_is_done(&execution->script)) {
        script_send_next(&execution->script, ui->session, selection_frame(ui));
    } else if (execution->queued_steps.length > 0) {
        MotionKind motion = GPOINTER_TO_INT(g_queue_pop_head(&execution->queued_steps));
        Request request = {.kind = REQUEST_MOVE, .frame = selection_frame(ui), .motion = motion};
        execution->stepping = motion != MOTION_CONTINUE;
        execution->step_pending = true;
        requests_ask(ui, &request, on_step_begun, ui, NULL);
    }
}

void execution_move(Pane *pane, int motion) {
    Ui *ui = pane->ui;
    Execution *execution = ui->execution;
    RunState state = ui->run->state;
    if (state != RUN_STOPPED && !(state == RUN_RUNNING && execution->stepping)) {
        messages_info(ui, "%s", run_why_not_stopped(ui));
    } else if (execution->queued_steps.length < QUEUED_STEP_LIMIT) {
        waits_pane_give_way(ui);
        g_queue_push_tail(&execution->queued_steps, GINT_TO_POINTER(motion));
        execution_proceed(ui);
    }
}

void execution_interrupt(Pane *pane) {
    Ui *ui = pane->ui;
    Execution *execution = ui->execution;
    const Run *run = ui->run;
    g_queue_clear(&execution->queued_steps);
    if (run->state != RUN_RUNNING) {
        requests_cancel(ui);
    }
    if (run->state == RUN_RUNNING || execution->step_pending || execution->script.pending) {
        requests_send(ui, &(Request){.kind = REQUEST_INTERRUPT}, NULL);
    } else if (run->state != RUN_STARTING && !run->progress && ui->requests.length == 0) {
        messages_info(ui, "Nothing is running. %s leaves.", ui_key_for(ui, "quit"));
    }
}

void execution_restart(Pane *pane) {
    Ui *ui = pane->ui;
    g_queue_clear(&ui->execution->queued_steps);
    tasks_pane_forget(ui);
    terminal_pane_reset(ui);
    requests_send(ui, &(Request){.kind = REQUEST_RESTART}, NULL);
}
