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
/* After a console command, which may have changed the breakpoints. */
void control_note_command(Session *session);

RequestHandler serve_move, serve_run_to, serve_interrupt, serve_restart, serve_let_run;
