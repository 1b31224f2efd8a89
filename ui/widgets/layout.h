/* Which panes are in sight, where they stand, and which has the focus. */
#pragma once

#include "pane.h"

/* Call after anything that may have changed what is open, selected or focused. */
void layout_update(Ui *ui);
/* Calls the pane's `update`. */
void layout_update_pane(Pane *pane);

void layout_focus(Pane *pane);
/* The panes that Tab and the digits reach count from 1; any other has the number 0. */
int layout_number_of(const Pane *pane);
void layout_focus_number(Ui *ui, int number);
void layout_focus_next(Ui *ui, int step);
/* NULL where there is none. */
Pane *layout_pane_at(const Ui *ui, int x, int y);

void layout_open(Pane *pane, bool focus);
void layout_close(Pane *pane);
/* Opens and focuses it, or closes it where it has the focus. */
void layout_toggle(Pane *pane);
/* Closes the focused pane; from a main one, the other pane that was used last. */
void layout_close_last(Ui *ui);
