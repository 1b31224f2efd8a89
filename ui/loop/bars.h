/* The top bar, which says how the debuggee stands, and the bottom one: hints, or what needs the
 * user's eye. */
#pragma once

#include "pane.h"

void bars_paint(Ui *ui);
