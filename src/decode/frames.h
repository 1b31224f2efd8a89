/* Small questions about the native frames of the current stop. */
#pragma once

#include "decode/stop_context.h"

/* The frame of the function that holds this one's code: itself, unless it is inlined. */
uint32_t frames_holder(StopContext *context, ThreadId thread, uint32_t index);
/* By the names of the debuggee's `frame_register`; 0 where it is lost. */
uint64_t frames_register(StopContext *context, ThreadId thread, uint32_t index, const char *name);
/* An argument of the function at whose first instruction the thread stands; the first is 0. */
uint64_t frames_argument(StopContext *context, ThreadId thread, uint32_t number);
/* Which of the thread's innermost frames stands for that scope of the function that it is in. */
uint32_t frames_index_of_scope(StopContext *context, ThreadId thread, const Graph *graph,
                               uint32_t scope);
