/* The source of the selected frame, or of a place that the user has opened. */
#pragma once

#include "model/frame.h"
#include "pane.h"

/* Shows a place until the selected frame changes. Copies the position. */
void source_pane_show(Ui *ui, Position position, bool focus);
/* The line that the user points at: the cursor's while the source has the focus, else the selected
 * frame's. */
Position source_pane_position(const Ui *ui);
