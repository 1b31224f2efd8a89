/* `next`, `step` and `finish` on a frame of a thread or a fiber, by traps where its lines begin. */
#pragma once

#include "session/state.h"

typedef enum {
    LINE_STEP_WHOLE,
    LINE_STEP_ENTERING, /* another plan follows the frame, and this one only looks into its calls */
    LINE_STEP_PARKED,   /* the motion's thread is the stack of a fiber */
} LineStepUse;

/* Of the native frame in `motion`. NULL where the target must step by itself, for want of a graph.
 */
StepPlan *line_step_new(Session *session, const Motion *motion, LineStepUse use);
