/* Where a coroutine stops: at breakpoints, and after steps. */
#pragma once

#include "coroutine/functions/catalog.h"
#include "decode/step_plan.h"

/* As a decoder's `place_breakpoint` and `accept_hit`. */
void placement_adjust(Catalog *catalog, const BreakpointSpec *spec, GArray *addresses);
bool placement_accepts(Catalog *catalog, const BreakpointSpec *spec, ThreadId thread);

/* As a decoder's `plan`, for a frame of this decoder's. `thread` is 0 for a parked task. */
StepPlan *stepping_plan(Catalog *catalog, MotionKind motion, ThreadId thread,
                        const LogicalFrame *frame, GError **error);
