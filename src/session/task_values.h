/* The columns of the list of tasks: expressions, each read in the innermost frame of a task that it
 * makes sense in. They are read from memory alone. */
#pragma once

#include "session/state.h"
#include "tasks/wait_graph.h"

typedef struct TaskValues TaskValues;

/* For one listing. It borrows all that it is given; `columns` ends with NULL. */
TaskValues *task_values_new(Session *session, const TaskForest *forest, WaitGraph *graph,
                            char *const *columns);
void task_values_free(TaskValues *values);

/* One for each column, in the context's arena; NULL where there is no column. Read once. */
const TaskValue *task_values_of(TaskValues *values, uint32_t group, uint32_t instance);
/* Whether one of them has that text, in any case. Why there is no value is not searched. */
bool task_values_have(TaskValues *values, uint32_t group, uint32_t instance, const char *text);
