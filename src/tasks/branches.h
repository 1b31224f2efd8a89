/* Makes one task of the chains that part at a frame, its fork, as those of a `select!` do. Tasks
 * that look alike, and each of their branches, become groups of the forest after those of chains.
 */
#pragma once

#include "tasks/forest.h"

typedef struct {
    uint32_t first;
    uint32_t end;
} InstanceRange;

/* Once, after any chains have been set apart. `previous` is as for `task_forest_new`. */
void branches_gather(TaskForest *forest, const TaskForest *previous);

/* Of uint32_t: the groups whose instances are whole tasks, the most numerous first. */
const GArray *branches_task_groups(const TaskForest *forest);
/* A group's branches are the so many groups after it. */
uint32_t branches_count(const TaskForest *forest, uint32_t group);
/* Which of its group's tasks a branch's instance belongs to. Any other instance is its own. */
uint32_t branches_task_of(const TaskForest *forest, uint32_t group, uint32_t instance);
/* The instances of a branch that belong to that task. */
InstanceRange branches_of_task(const TaskForest *forest, uint32_t branch, uint32_t task);
