/* Where breakpoints and steps stop in a Chapel program. */
#pragma once

#include "chapel/frames.h"

/* As a decoder's `place_breakpoint`. */
void chapel_place_breakpoint(Chapel *chapel, const BreakpointSpec *spec, GArray *addresses);
/* Beside an ordinary step: stops in a task that the frame's line spawns. NULL where it has none. */
StepPlan *chapel_spawn_plan(Chapel *chapel, MotionKind motion, const LogicalFrame *frame);
