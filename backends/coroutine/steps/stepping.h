/* Steps that follow one coroutine instance, across its suspensions and from thread to thread. */
#pragma once

#include "coroutine/stack/stack.h"

/* As a decoder's `guide`, for a frame of this decoder's. `thread` is 0 for a parked task. */
Guide *stepping_guide(const Readers *readers, MotionKind motion, ThreadId thread,
                      const LogicalFrame *frame, GError **error);
