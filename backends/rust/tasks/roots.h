/* Lists parked futures. They have no header to scan for, so it follows types: from the variables of
 * every frame and from the statics, to futures and to the runtimes' lists of tasks. */
#pragma once

#include "decode/decoder.h"
#include "tasks/task_list.h"

/* False if it was cancelled. */
bool search_futures(Decoder *decoder, TaskList *task_list);
