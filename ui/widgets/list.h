/* The list widget: the cursor and the scrolling of a pane's rows. */
#pragma once

#include "pane.h"

size_t list_count(Pane *pane);
/* Asks for more rows; false once the list is whole. */
bool list_load_more(Pane *pane);

/* A pane moves its own cursor with these. The next paint scrolls as little as shows it. */
void list_set_cursor(Pane *pane, size_t index);
/* The same, but a row that is out of view comes to the middle. */
void list_jump_to(Pane *pane, size_t index);
/* The same, but the row comes to the top. */
void list_show_from(Pane *pane, size_t index);
/* Has a log show its end again. */
void list_follow_end(Pane *pane);

/* These are the user's moves, which select the row. */
void list_move_to(Pane *pane, size_t index);
void list_move_by(Pane *pane, int rows);
/* Moves the view along with the cursor. */
void list_page_by(Pane *pane, int rows);
/* Goes on to the true end of a list that is still being read. */
void list_move_to_end(Pane *pane);
/* At a cell of the screen. True where the class's `margin_action` is to be run. */
bool list_click(Pane *pane, int x, int y, bool had_focus);
void list_activate(Pane *pane);
/* 1 unfolds the row or scrolls to the right; -1 does the opposite. */
void list_move_sideways(Pane *pane, int step);

/* Moves the view alone. */
void list_scroll_by(Pane *pane, int rows);
/* Before a paint: brings the cursor into view, and asks for the rows that will soon be needed. */
void list_fit_view(Pane *pane);
