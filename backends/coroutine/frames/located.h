/* A waiting frame's variables by their locations in the debug info, for optimised clang. */
#pragma once

#include "coroutine/frames/frame.h"
#include "coroutine/functions/declarations.h"

/* OPTIMISED_OUT unless the location follows from the frame's address alone. */
Value located_value(const CoroutineFrame *frame, const Local *local);
/* What the caller passed for a parameter, where the ramp has put that in the frame. */
Value located_argument(const CoroutineFrame *frame, const Local *local);
