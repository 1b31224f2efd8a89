/* The user's breakpoints: their list, their places in the target, and which hits count. */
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

/* A passing breakpoint is not listed, and lasts until the next stop. */
bool breakpoints_pass(Session *session, const BreakpointSpec *spec, GError **error);
/* False where the program has no `main`. */
bool breakpoints_pass_main(Session *session, bool stops);
void breakpoints_drop_passing(Session *session);

/* As a TargetSetup has it; the payload is the session. */
bool breakpoints_hit_is_false(void *payload, const Hit *hit);
/* Counts a hit. True if the user should see it; `stop` then describes it, and `hidden` is as in
 * a StepOrder. */
bool breakpoints_judge_hit(Session *session, const Hit *hit, Stop *stop, uint32_t *hidden);

RequestHandler serve_breakpoint_add, serve_breakpoint_toggle, serve_breakpoint_change,
    serve_breakpoint_remove;
