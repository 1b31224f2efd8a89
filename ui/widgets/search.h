/* Finds text in the rows of any pane, a slice at a time, so that keys are served meanwhile. */
#pragma once

#include "pane.h"

typedef struct Search Search;

Search *search_new(void);

void search_ask(Pane *pane);
/* `step` is 1 or -1. */
void search_again(Pane *pane, int step);
/* Ends the search and its highlights; false where there was none. */
bool search_dismiss(Ui *ui);

bool search_is_busy(const Ui *ui);
/* Looks at some more rows. True while there are others that it could look at right away. */
bool search_proceed(Ui *ui);
void search_highlight(const Pane *pane, Row *row);
