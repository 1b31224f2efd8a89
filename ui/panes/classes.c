/* The list of the panes that open on a key. */
#include "pane.h"

const PaneClass *const extra_pane_classes[] = {
    NULL,
};
