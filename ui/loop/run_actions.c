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

static void resume(Pane *pane) {
    execution_move(pane->ui, MOTION_CONTINUE);
}

static void step_over(Pane *pane) {
    execution_move(pane->ui, MOTION_NEXT);
}

static void step_into(Pane *pane) {
    execution_move(pane->ui, MOTION_STEP);
}

static void step_into_library(Pane *pane) {
    execution_move(pane->ui, MOTION_STEP_LIBRARY);
}

static void step_out(Pane *pane) {
    execution_move(pane->ui, MOTION_FINISH);
}

static void step_over_instruction(Pane *pane) {
    execution_move(pane->ui, MOTION_NEXT_INSTRUCTION);
}

static void step_into_instruction(Pane *pane) {
    execution_move(pane->ui, MOTION_STEP_INSTRUCTION);
}

static void await_resume(Pane *pane) {
    execution_move(pane->ui, MOTION_AWAIT_RESUME);
}

static void interrupt(Pane *pane) {
    execution_interrupt(pane->ui);
}

static void restart(Pane *pane) {
    execution_restart(pane->ui);
}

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

static void on_breakpoints_changed(void *owner, Event *reply, uint64_t earlier_count) {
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
                     run_breakpoints(pane->ui)->count);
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
    {"next", "n F10", "step to the next line, over calls and awaits", step_over, "next", CAN_RUN,
     .hint_applies = action_while_stopped},
    {"step", "s F11", "step into the call or the awaited coroutine", step_into, "step", CAN_RUN,
     .hint_applies = action_while_stopped},
    {"step-library", "E", "step into the call, even if it is a library's", step_into_library, NULL,
     CAN_RUN},
    {"finish", "f", "run until the selected frame returns", step_out, "finish", CAN_RUN,
     .hint_applies = action_while_stopped},
    {"continue", "c F5", "run on", resume, "continue", CAN_RUN,
     .hint_applies = action_while_stopped},
    {"interrupt", "Ctrl-C", "stop the running program, or cancel slow work", interrupt, "interrupt",
     .hint_applies = while_running},
    {"restart", "r", "start the program again; breakpoints stay", restart, "restart", CAN_RESTART,
     .hint_applies = while_ended},
    {"break", "b F9", "set or remove a breakpoint at the frame's or cursor's line",
     toggle_breakpoint, "break", CAN_RUN},
    {"run-to-cursor", "C", "run to the cursor's line", run_to_cursor, NULL, CAN_RUN},
    {"run-to-resume", "u", "run until the selected waiting frame resumes", await_resume, NULL,
     CAN_RUN},
    {"next-instruction", "N", "step one instruction, over calls", step_over_instruction, NULL,
     CAN_RUN},
    {"step-instruction", "S", "step one instruction", step_into_instruction, NULL, CAN_RUN},
    {NULL},
};
