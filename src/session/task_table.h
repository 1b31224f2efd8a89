/* The rows of one listing of tasks: its groups, their instances with the values of the columns, and
 * those that a filter keeps. Slow work reports progress, and ends early once that is cancelled. */
#pragma once

#include "session/state.h"
#include "tasks/wait_graph.h"

typedef struct TaskTable TaskTable;

/* It borrows all that it is given; `columns` ends with NULL. */
TaskTable *task_table_new(Session *session, TaskForest *forest, WaitGraph *graph,
                          char *const *columns);
void task_table_free(TaskTable *table);

TaskGroup task_table_group(TaskTable *table, Arena *arena, uint32_t index);

/* Of TaskMatches, for each group and branch in which some value has that text. Borrowed until the
 * next call. */
const GArray *task_table_matches(TaskTable *table, const char *filter);
/* Appends a group's instances: all of them, or with a filter those that match it. `first` and
 * `count` are among those. True if no more follow. */
bool task_table_instances(TaskTable *table, uint32_t group, const char *filter, uint32_t first,
                          uint32_t count, GArray *instances /* TaskInstance */);
