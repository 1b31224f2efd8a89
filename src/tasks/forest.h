/* A task list as the user sees it: chains from a leaf up to a root, with like chains in one group.
 */
#pragma once

#include "base/arena.h"
#include "model/task.h"
#include "tasks/task_list.h"

typedef struct TaskForest TaskForest;

/* Takes the task list. `previous` is an earlier stop's forest to compare with, or NULL; it is not
 * kept, and neither its arena nor its decoders need still exist. */
TaskForest *task_forest_new(TaskList *task_list, const TaskForest *previous);
void task_forest_free(TaskForest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskForest, task_forest_free)

/* Gives the chain of each of these leaves a group of its own. */
void task_forest_set_apart(TaskForest *forest, const GArray *leaves /* TaskFrameId */,
                           const TaskForest *previous);

/* Its frames have one awaiter each, and make no cycle. Those from `original_count` on are copies.
 */
const TaskList *task_forest_list(const TaskForest *forest, uint32_t *original_count);
/* NO_TASK_FRAME where there is no such instance. */
TaskFrameId task_forest_leaf(const TaskForest *forest, uint32_t group, uint32_t instance);
/* False for a frame at which no chain starts. */
bool task_forest_locate(const TaskForest *forest, TaskFrameId leaf, StackRef *stack);
uint32_t task_forest_group_of(const TaskForest *forest, TaskFrameId leaf);
/* 0 where there is no such group. */
uint32_t task_forest_group_size(const TaskForest *forest, uint32_t group);
/* The innermost from there upward that is not machinery; else that one. */
TaskFrameId task_forest_own_frame(const TaskForest *forest, TaskFrameId frame);

/* A constant sentence on what had to be left out, or NULL. */
const char *task_forest_warning(const TaskForest *forest);

uint32_t task_forest_hidden_count(const TaskForest *forest);
/* Of the groups of chains, of which the most numerous is first. Those of branches.h follow. */
uint32_t task_forest_group_count(const TaskForest *forest);
/* The frames go into the arena. */
TaskGroup task_forest_group(TaskForest *forest, Arena *arena, uint32_t index);

/* Appends those of the range that exist. True if no instance of the group follows them. */
bool task_forest_instances(const TaskForest *forest, uint32_t group, uint32_t first, uint32_t count,
                           GArray *instances /* TaskInstance */);
/* Appends an instance's frames, innermost first and unfolded. False if there is no such one. */
bool task_forest_stack(const TaskForest *forest, uint32_t group, uint32_t instance,
                       GArray *frames /* LogicalFrame */);
