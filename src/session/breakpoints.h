/* The user's breakpoints: their list, and their places in the target. */
#pragma once

#include "session/state.h"

typedef struct BreakpointTable BreakpointTable;

BreakpointTable *breakpoint_table_new(void);
void breakpoint_table_free(BreakpointTable *table);

/* Puts them all into a target that has just opened; the first time, reads them in. */
void breakpoints_arm(Session *session);
/* Before a restart. */
void breakpoints_disarm(Session *session);
/* After code was loaded: lets the decoders choose the addresses again. */
void breakpoints_place(Session *session);
/* After a console command: takes over what it made, changed or deleted. */
void breakpoints_adopt(Session *session,
                       bool (*is_trap)(const Session *session, TargetBreakpointId id));
/* Says which match nothing, and posts the list if it has changed. */
void breakpoints_note_stop(Session *session);

RequestHandler serve_breakpoint_add, serve_breakpoint_toggle, serve_breakpoint_change,
    serve_breakpoint_remove;
