/* Finds every live coroutine frame in the debuggee's memory. */
#pragma once

#include "coroutine/links/links.h"
#include "tasks/task_list.h"

typedef struct {
    Catalog *catalog;
    Links *links;
    struct Decoder *decoder; /* the maker of each frame */
    /* The coroutine frames that are running, on any thread, as their stacks show them. Memory
     * alone cannot tell these from waiting ones. */
    const LogicalFrame *running;
    uint32_t running_count;
} ScanSetup;

/* False if it was cancelled. */
bool scan_tasks(const ScanSetup *setup, TaskList *task_list);
