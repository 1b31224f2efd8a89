/* Finds every live coroutine frame in the debuggee's memory. */
#pragma once

#include "coroutine/functions/catalog.h"
#include "tasks/task_list.h"

/* `decoder` is the maker of each frame. False if it was cancelled. */
bool scan_tasks(Catalog *catalog, struct Decoder *decoder, TaskList *task_list);
