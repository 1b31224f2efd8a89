/* What a pane can see of the whole screen, and do to it. */
#pragma once

#include "pane.h"

struct Annotator;

typedef enum {
    RUN_STARTING,
    RUN_RUNNING,
    RUN_STOPPED,
    RUN_EXITED,
    RUN_LOST,
} RunState;

const Options *ui_options(const Ui *ui);
/* NULL with --no-git. The screen takes in its results, and paints again. */
struct Annotator *ui_annotator(const Ui *ui);
Pane *ui_pane(const Ui *ui, const PaneClass *class);
/* The name of the first key of that action, as the user has it, for a hint. */
const char *ui_key_for(const Ui *ui, const char *action);

RunState ui_run_state(const Ui *ui);
/* Why there are no frames to ask about, for an empty pane; NULL while the debuggee is stopped. */
const char *ui_why_not_stopped(const Ui *ui);
uint64_t ui_stop_number(const Ui *ui);
/* The latest stop; NULL before the first. */
const Stop *ui_stop(const Ui *ui);
const TargetInfo *ui_target(const Ui *ui);
bool ui_can(const Ui *ui, unsigned abilities);
/* The latest list, in `breakpoints`; valid until the next EVENT_BREAKPOINTS. */
const Page *ui_breakpoints(const Ui *ui);

FrameRef ui_selected_frame(const Ui *ui);
/* Where the selected frame stands; empty until that is known. */
Position ui_selected_position(const Ui *ui);
/* The selected frame's name; NULL until it is known. */
const char *ui_selected_function(const Ui *ui);
/* The line that the user points at: the source's cursor while it has the focus, else the frame's.
 */
Position ui_pointed_position(const Ui *ui);
/* A request about this stop and the selected frame, to fill in further. */
Request ui_request_here(const Ui *ui, RequestKind kind);

/* Fills the stack panes with a thread or a parked task, and selects its first frame of note. */
void ui_select_stack(Ui *ui, StackRef stack);
void ui_select_frame(Ui *ui, FrameRef frame);
/* Shows a place in the source pane, until the selected frame changes. Copies the position. */
void ui_show_position(Ui *ui, Position position, bool focus);

/* One line in the status bar, until the next key. */
void messages_info(Ui *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);
void messages_error(Ui *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Does what that action's key would; false where there is no such action. */
bool ui_perform(Pane *pane, const char *action_name);
/* See PaneClass's `before_session`. */
void ui_start_session(Ui *ui);
/* Cancels the session's slow work. */
void ui_cancel(Ui *ui);
/* Leaves. A failure has its line printed once the terminal is restored; else `message` is NULL. */
void ui_quit(Ui *ui, int status, const char *message);
