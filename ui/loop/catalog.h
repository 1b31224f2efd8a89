/* Every kind of pane, and the table of actions that they and the screen make up. */
#pragma once

#include "keymap.h"

/* NULL past the end. */
const PaneClass *catalog_class_at(size_t index);
/* With the default keys. */
Keymap *catalog_keymap_new(void);
