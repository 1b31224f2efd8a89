/* The actions that belong to no pane. Each list ends with a row without a name. */
#pragma once

#include "pane.h"

extern const Action run_actions[];
extern const Action move_actions[];
extern const Action screen_actions[];
extern const Action share_actions[];

/* For `hint_applies`. It holds through a quick step, so that the hints do not flicker. */
bool action_while_stopped(const Pane *pane);
