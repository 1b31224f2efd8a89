/* The other direction: from a frame to those that it awaits. */
#pragma once

#include "coroutine/frames/frame.h"

/* Appends those that its body leads to and whose own links lead back. A library may keep no way
 * down, so there can be more. */
void children_of(const CoroutineFrame *frame, GArray *children /* CoroutineFrame */);
