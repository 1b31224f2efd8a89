/* Where a Chapel task was spawned, and which task waits for it. */
#pragma once

#include "chapel/frames.h"

typedef struct ChapelTasks ChapelTasks;

ChapelTasks *chapel_tasks_new(void);
void chapel_tasks_free(ChapelTasks *tasks);

/* As a decoder's `describe_fiber`. */
Fiber *chapel_describe_task(Chapel *chapel, Fiber *fiber, const char **doubt);
