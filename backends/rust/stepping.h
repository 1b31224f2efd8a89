/* Steps in an async function. They stop at the next line that this future, or one that awaits it,
 * runs: on any thread, and however often it suspends first. */
#pragma once

#include "rust/call.h"

/* NULL where the target's own step serves. */
StepPlan *async_step_plan(const Call *call, MotionKind motion);
/* For a frame of a parked future, which first waits for that to be polled. NULL on failure. */
StepPlan *parked_step_plan(Rust *rust, const LogicalFrame *frame, MotionKind motion,
                           GError **error);
