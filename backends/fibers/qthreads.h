/* qthreads, Chapel's tasking layer. It is seldom built with debug info, so these offsets are those
 * that its versions 1.15 to 1.22 share. */
#pragma once

#include "decode/waits.h"
#include "fibers/runtime.h"

extern const Runtime QTHREADS_RUNTIME;

/* Adds the task at that address to the context's, without a scan. NULL unless it is parked. */
Fiber *qthreads_add_task(StopContext *context, Address address);
/* A thread that waits for a task does so on a mutex that it has locked itself. */
void qthreads_mend_wait(StopContext *context, ThreadId thread, WaitEdge *edge);
