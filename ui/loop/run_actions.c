/* The actions that move the debuggee, or set where it stops. */
#include "loop/actions.h"

#include "action.h"
#include "loop/execution.h"
#include "panes/labels.h"
#include "panes/source/source_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/messages.h"

static bool point_at_line(const Ui *ui, Request *request) {
    Position position = source_pane_position(ui);
    request->breakpoint = (BreakpointSpec){BREAK_AT_LINE, position.file, position.line};
    return position.file && position.line;
}

static void run_to_cursor(Pane *pane) {
    Request request = {.kind = REQUEST_RUN_TO};
    if (point_at_line(pane->ui, &request)) {
        requests_send(pane->ui, &request, NULL);
    } else {
        messages_info(pane->ui, "There is no line here to run to.");
    }
}

static void on_breakpoints_changed(void *owner, Event *reply, void *payload) {
    guint earlier_count = GPOINTER_TO_UINT(payload);
    Ui *ui = owner;
    const Page *list = run_breakpoints(ui);
    if (reply->error) {
        messages_error(ui, "%s", reply->error);
    } else if (list->count < earlier_count) {
        messages_info(ui, "Breakpoint removed.");
    } else if (list->count > earlier_count) {
        const Breakpoint *added = &list->breakpoints[list->count - 1];
        if (added->position.file) {
            g_autofree char *location = label_location(added->position);
            messages_info(ui, "Breakpoint %u set at %s.", added->number, location);
        }
    }
    event_free(reply);
}

static void toggle_breakpoint(Pane *pane) {
    Request request = {.kind = REQUEST_BREAKPOINT_TOGGLE};
    if (point_at_line(pane->ui, &request)) {
        requests_ask(pane->ui, &request, on_breakpoints_changed, pane->ui,
                     GUINT_TO_POINTER(run_breakpoints(pane->ui)->count));
    } else {
        action_perform_named(pane->ui, "break-at");
    }
}

bool action_while_stopped(const Pane *pane) {
    return pane->ui->run->state == RUN_STOPPED || selection_stack(pane->ui);
}

static bool while_running(const Pane *pane) {
    return pane->ui->run->state == RUN_RUNNING && !action_while_stopped(pane);
}

static bool while_ended(const Pane *pane) {
    return pane->ui->run->state == RUN_EXITED && run_can(pane->ui, CAN_RESTART);
}

const Action run_actions[] = {
    {"next", "n F10", "step to the next line, over calls and awaits", NULL, "next", CAN_RUN,
     .hint_applies = action_while_stopped, .run_with = execution_move, .argument = MOTION_NEXT},
    {"step", "s F11", "step into the call or the awaited coroutine", NULL, "step", CAN_RUN,
     .hint_applies = action_while_stopped, .run_with = execution_move, .argument = MOTION_STEP},
    {"step-library", "E", "step into the call, even if it is a library's", .needs = CAN_RUN,
     .run_with = execution_move, .argument = MOTION_STEP_LIBRARY},
    {"finish", "f", "run until the selected frame returns", NULL, "finish", CAN_RUN,
     .hint_applies = action_while_stopped, .run_with = execution_move, .argument = MOTION_FINISH},
    {"continue", "c F5", "run on", NULL, "continue", CAN_RUN, .hint_applies = action_while_stopped,
     .run_with = execution_move, .argument = MOTION_CONTINUE},
    {"interrupt", "Ctrl-C", "stop the running program, or cancel slow work", execution_interrupt,
     "interrupt", .hint_applies = while_running},
    {"restart", "r", "start the program again; breakpoints stay", execution_restart, "restart",
     CAN_RESTART, .hint_applies = while_ended},
    {"break", "b F9", "set or remove a breakpoint at the frame's or cursor's line",
     toggle_breakpoint, "break", CAN_RUN},
    {"run-to-cursor", "C", "run to the cursor's line", run_to_cursor, NULL, CAN_RUN},
    {"run-to-resume", "u", "run until the selected waiting frame resumes", .needs = CAN_RUN,
     .run_with = execution_move, .argument = MOTION_AWAIT_RESUME},
    {"next-instruction", "N", "step one instruction, over calls", .needs = CAN_RUN,
     .run_with = execution_move, .argument = MOTION_NEXT_INSTRUCTION},
    {"step-instruction", "S", "step one instruction", .needs = CAN_RUN, .run_with = execution_move,
     .argument = MOTION_STEP_INSTRUCTION},
    {NULL},
};
