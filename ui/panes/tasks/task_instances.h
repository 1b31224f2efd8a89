/* The rows of single tasks: asked for in pages as they come into view, and drawn as a table. */
#pragma once

#include "pane.h"
#include "panes/tasks/task_tree.h"

typedef struct TaskInstances TaskInstances;

TaskInstances *task_instances_new(Pane *pane);
/* Drops the pages, also those that are on their way. */
void task_instances_forget(TaskInstances *instances);
/* Asks for those in view. `filter` is the one that has narrowed the tree's groups, or NULL. */
void task_instances_ask(TaskInstances *instances, const TaskTree *tree, const char *filter);
/* Fits the columns to those in view. */
void task_instances_measure(TaskInstances *instances, const TaskTree *tree);

void task_instances_draw(const TaskInstances *instances, TaskRow item, Row *row);
/* Its values uncut, and where each was read. False where it has none. */
bool task_instances_draw_values(const TaskInstances *instances, TaskRow item,
                                const GPtrArray *columns, Row *row);
