/* A breakpoint in code that the program interprets. It has no address, so a decoder's plan sets
 * traps for it and tells which of their hits count. */
#pragma once

#include "session/state.h"

typedef struct {
    StepPlan *plan; /* NULL where no decoder serves it */
    Traps *traps;
    ScriptPlace place;
    bool has_warned;
} ScriptBreakpoint;

/* They read the program's memory, so one that runs is paused for them. */
static inline bool script_breakpoints_must_wait(const Session *session) {
    return session->state == SESSION_RUNNING && !session->is_judging;
}

/* Makes its plan, or brings that up to date. False where there is none. `spec` is borrowed. */
bool script_breakpoint_place(Session *session, ScriptBreakpoint *script,
                             const BreakpointSpec *spec);
void script_breakpoint_remove(ScriptBreakpoint *script);
/* The same, for a target that has gone. */
void script_breakpoint_forget(ScriptBreakpoint *script);

bool script_breakpoint_owns(const ScriptBreakpoint *script, TargetBreakpointId id);
/* Of a hit on one of its traps: whether the thread has reached the breakpoint. */
bool script_breakpoint_judge(ScriptBreakpoint *script, const Hit *hit);
