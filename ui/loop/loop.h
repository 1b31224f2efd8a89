/* The one poll loop. It sleeps, with no timer, until a key, an event or a signal comes. */
#pragma once

#include "pane.h"

/* Returns once the user, a signal or the terminal's end has asked to leave. */
void loop_run(Ui *ui);
