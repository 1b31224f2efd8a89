/* Every pending task of asyncio, with its frames, and the task that waits for it. */
#pragma once

#include "python/futures.h"
#include "tasks/task_list.h"

typedef struct TaskWaiter {
    Address task;
    const struct TaskWaiter *next;
} TaskWaiter;

typedef struct Task {
    Address address;
    Address root; /* its outermost frame, and its innermost */
    Address leaf;
    TaskFrameId root_id;
    TaskFrameId leaf_id;
    const TaskWaiter *waiters; /* every task that waits for it to end */
    struct Task *awaiter;      /* the one of those in whose frames its chain goes on */
    struct Task *top;          /* one further up; or NULL */
    bool joins;
    bool may_block; /* on something that has holders */
    bool is_cancelled_with_awaiter;
} Task;

/* The `decoder_data` of a task's frames: what is the same for all at one place. */
typedef struct {
    bool is_leaf;
    bool joins;
    bool may_have_with;
    const Code *code;
} TaskPlace;

static inline bool tasks_is_acquisition(const Code *code) {
    return code && *code->standard_name && g_str_has_suffix(code->standard_name, ".acquire");
}

/* As a decoder's `list_tasks`. */
bool tasks_list(Python *python, TaskList *list);
/* Whether any task that another waits for may be stuck. If not, no join lies in a deadlock. */
bool tasks_may_block_joiners(Python *python);
/* Among those that have been listed at this stop, by its outermost or innermost frame; or NULL. */
const Task *tasks_find(Python *python, Address frame);
