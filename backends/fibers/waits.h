/* What a parked fiber waits for, by the library's frames that it is in. */
#pragma once

#include "decode/stop_context.h"
#include "decode/waits.h"

typedef struct FiberWaits FiberWaits;

FiberWaits *fiber_waits_new(StopContext *context);
void fiber_waits_free(FiberWaits *waits);
/* As a decoder's `fiber_wait`. */
bool fiber_waits_read(FiberWaits *waits, Fiber *fiber, WaitEdge *edge);
