/* The cursor and the scrolling of a pane's rows. */
#pragma once

#include "pane.h"

size_t list_count(Pane *pane);
/* Asks for more rows; false once the list is whole. */
bool list_load_more(Pane *pane);

/* These are the user's moves, of which the pane is told. */
void list_move_to(Pane *pane, size_t index);
void list_move_by(Pane *pane, long rows);
/* Moves the view along with the cursor. */
void list_page_by(Pane *pane, long rows);
/* Goes on to the true end of a list that is still being read. */
void list_move_to_end(Pane *pane);

/* Moves the view alone. */
void list_scroll_by(Pane *pane, long rows);
/* Before a paint: brings the cursor into view, and asks for the rows that will soon be needed. */
void list_settle(Pane *pane);
