/* Lists parked futures. They have no header to scan for, so it follows types: from the variables of
 * every frame to futures and to Tokio's lists of tasks, and from each future to those it awaits. */
#pragma once

#include "decode/decoder.h"
#include "tasks/task_list.h"

/* False if it was cancelled. */
bool search_futures(Decoder *decoder, TaskList *task_list);
