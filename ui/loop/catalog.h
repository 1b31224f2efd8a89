/* Every kind of pane, and the table of actions that they and the screen make up. */
#pragma once

#include "keymap.h"

/* In the order of the help; NULL-ended. */
extern const PaneClass *const catalog_classes[];

/* With the default keys. */
Keymap *catalog_keymap_new(void);
