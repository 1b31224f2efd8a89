/* asyncio's futures and tasks, be they its C classes or those in Python. */
#pragma once

#include "python/frames.h"

bool future_is_pending(Python *python, Address future);
bool future_is_task(Python *python, Address future);
Address task_coroutine(Python *python, Address task);
/* The pending future that will wake it; 0 where it is ready to run. */
Address task_awaited(Python *python, Address task);
const char *task_name(Python *python, Address task);

/* Appends those of every loop, in order of address; finished ones too. */
void futures_list_tasks(Python *python, GArray *tasks /* Address */);

/* Appends the frames of a coroutine and of all that it awaits, outermost first. Gives NULL, or why
 * they end early. */
const char *futures_list_frames(Python *python, Address coroutine,
                                GArray *frames /* PythonFrame */);

/* How a task waits for others. */
typedef struct {
    const char *name; /* "gather"; NULL where it waits for none */
    bool needs_all;
    bool cancels; /* them, when it is cancelled itself */
} Join;

/* `leaf` is the task's innermost frame. Unless they are NULL, `tasks` gets those that it waits for,
 * and `pending` has every pending task in order. Both are of Address. */
Join futures_join(Python *python, const PythonFrame *leaf, Address awaited, GArray *pending,
                  GArray *tasks);
