/* `next` and `finish` in an async function. They stop at the next line that this future, or one
 * that awaits it, runs: on any thread, and however often it suspends first. */
#pragma once

#include "rust/call.h"

/* NULL where the target's own step serves. */
Guide *async_step_guide(const Call *call, MotionKind motion);
