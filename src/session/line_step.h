/* `next`, `step` and `finish` on a thread's frame, by traps where its lines begin. */
#pragma once

#include "session/state.h"

/* Of the native frame in `motion`. NULL where the target must step by itself, for want of a graph.
 * With `only_enters`, another plan follows that frame, and this one only looks into its calls. */
StepPlan *line_step_new(Session *session, const Motion *motion, bool only_enters);
