/* What a parked Chapel task waits for. */
#pragma once

#include "chapel/frames.h"

/* As a decoder's `fiber_wait`. */
bool chapel_task_wait(Chapel *chapel, Fiber *fiber, WaitEdge *edge);
