/* Run control: which of the target's stops the user sees, and how it moves on from the others. */
#pragma once

#include "session/state.h"

typedef struct Control Control;

Control *control_new(Session *session);
void control_free(Control *control);

/* Waits for the target's next event, and deals with it. */
void control_await_target(Session *session);
/* Posts the current stop, or that the debuggee runs. */
void control_announce(Session *session, EventKind kind);
void control_note_running(Session *session);
void control_fail(Session *session, const char *reason);
/* Whether that breakpoint of the target is a trap of the step that is under way. */
bool control_owns_breakpoint(const Session *session, TargetBreakpointId id);

RequestHandler serve_move, serve_run_to, serve_interrupt, serve_restart, serve_let_run;
