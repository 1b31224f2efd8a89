/* A step from its request to its end: which plans it has, and what they make of each stop. */
#pragma once

#include "session/state.h"

typedef struct Steps Steps;

Steps *steps_new(Session *session);
void steps_free(Steps *steps);
/* Drops the step that is under way, if any. */
void steps_end(Steps *steps);

/* Gives the first motion, or an arrival. `order` comes with the motion that was asked for. */
bool steps_begin(Steps *steps, const Request *request, StepOrder *order, GError **error);
/* With an arrival, `thread` is the one to stop on. */
StepOrder steps_judge(Steps *steps, const TargetEvent *event, ThreadId *thread);
bool steps_own_breakpoint(const Steps *steps, TargetBreakpointId id);
