/* The commit pane's other face: a row for each commit of a line, and one on how the list ends. */
#pragma once

#include "git/line_history.h"
#include "pane.h"

/* 0 while there is no commit. */
size_t commit_list_row_count(const LineHistory *history);
void commit_list_draw_row(const LineHistory *history, size_t index, Row *row);
void commit_list_label(const LineHistory *history, const ChangeRef *line, size_t cursor,
                       PaneLabels *labels);
