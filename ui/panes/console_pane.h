/* The `:` prompt, and the log of what its commands printed. */
#pragma once

#include "workspace.h"

/* Commands also come from -x, so the log is kept from the session's events. */
void console_pane_take_event(Ui *ui, const Event *event);
