/* The list of keys and marks. */
#pragma once

#include "pane.h"

extern const PaneClass help_pane_class;
