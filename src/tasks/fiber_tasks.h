/* Makes tasks of the fibers that decoders find. */
#pragma once

#include "decode/decoder.h"
#include "tasks/task_list.h"

/* `decoders` is NULL-ended. False if it was cancelled. */
bool fiber_tasks_add(StopContext *context, Decoder *const *decoders, TaskList *task_list);
