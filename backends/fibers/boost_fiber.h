/* Boost.Fiber's mutexes and joins. Its library has no debug info, but the program has its types. */
#pragma once

#include "decode/stop_context.h"
#include "decode/waits.h"

typedef struct WaitQueues WaitQueues;

WaitQueues *wait_queues_new(StopContext *context);
void wait_queues_free(WaitQueues *queues);
/* Finds the object of that class on which the fiber's frame waits, and its owner. */
void boost_fiber_read_wait(WaitQueues *queues, Fiber *fiber, uint32_t index, const char *class,
                           WaitEdge *edge);
