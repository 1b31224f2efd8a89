/* The object that a parked frame waits for: the one that its awaiter points to. */
#pragma once

#include "coroutine/frames/frame.h"
#include "decode/waits.h"

/* As a decoder's `frame_waits`. */
bool waits_of_frame(const CoroutineFrame *frame, const LogicalFrame *shown, GArray *edges);
