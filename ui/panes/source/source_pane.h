/* The source of the selected frame, or of a place that the user has opened. */
#pragma once

#include "pane.h"

extern const PaneClass source_pane_class;

/* Why the selected frame has no source to show; NULL where it has, or there is no such frame. */
const char *source_pane_lack(const Pane *pane);
