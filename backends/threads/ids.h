/* Threads by the ids that their own process knows, which differ in a PID namespace. */
#pragma once

#include "decode/stop_context.h"

typedef struct ThreadIds ThreadIds;

ThreadIds *thread_ids_new(StopContext *context);
void thread_ids_free(ThreadIds *ids);

/* 0 where no thread has it; `is_certain` is then whether every thread's id is known. */
ThreadId thread_ids_find(ThreadIds *ids, uint32_t own_id, bool *is_certain);
/* The one whose `struct pthread` has that word; or 0. */
ThreadId thread_ids_around(ThreadIds *ids, Address word);
/* By its `pthread_t`; or 0. */
ThreadId thread_ids_of_handle(ThreadIds *ids, Address handle);
