/* The actions that belong to no pane. Each list ends with a row without a name. */
#pragma once

#include "input/action.h"

extern const Action run_actions[];
extern const Action move_actions[];
extern const Action screen_actions[];
