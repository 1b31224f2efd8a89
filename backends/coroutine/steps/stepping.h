/* Steps that follow one coroutine instance, across its suspensions and from thread to thread. */
#pragma once

#include "coroutine/stack/stack.h"

/* As a decoder's `plan`, for a frame of this decoder's. `thread` is 0 for a parked task. */
StepPlan *stepping_plan(const Readers *readers, MotionKind motion, ThreadId thread,
                        const LogicalFrame *frame, GError **error);
