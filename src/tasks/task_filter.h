/* Which groups of tasks a filter keeps, for the screen and the reports alike. */
#pragma once

#include "model/task.h"

/* Whether the function or the FILE:LINE of one of its frames, or of a branch's, has that text in
 * any case. Folded frames do not count. */
bool task_filter_names(const char *filter, const TaskGroup *group);
