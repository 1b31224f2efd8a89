/* How the nodes of the task tree read. */
#pragma once

#include "pane.h"
#include "panes/tasks/task_tree.h"

/* "9,998 × session → read_message at server.cpp:41", then its state, change and size. */
void task_rows_draw_node(const Pane *pane, const TaskNode *node, Row *row);
/* All that is known of a group and may not fit its row, in words. */
void task_rows_draw_details(const TaskGroup *group, Row *row);
