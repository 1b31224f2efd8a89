/* What the variables, raw frame and registers panes share: a lazy tree of a frame's values. */
#pragma once

#include "pane.h"
#include "panes/values/value_tree.h"
#include "session/request.h"

typedef struct {
    Pane pane;
    RequestKind source; /* what lists the frame's values */
    bool hex;

    ValueNode *watches; /* a root, whose children are named by their expressions */
    ValueNode *values;  /* a root in `trees`, named after its function; NULL before the first */
    GHashTable *trees;  /* function -> root, so that each keeps what was open */
    GPtrArray *rows;    /* ValueNode */
    char *cursor_path;  /* the row that the user chose, even while it is absent */

    uint64_t generation; /* grows with each stop or frame that is asked about */
    char *failure;       /* why the frame has no values */
} ValuePane;

void value_pane_init(Pane *pane, RequestKind source);
void value_pane_update(Pane *pane);
size_t value_pane_row_count(Pane *pane);
void value_pane_prepare(Pane *pane, PaneLabels *labels);
void value_pane_draw_row(Pane *pane, size_t index, Row *row);
void value_pane_select(Pane *pane);
void value_pane_activate(Pane *pane);
void value_pane_set_open(Pane *pane, bool open);

/* Whether the node is the one that the user last put the cursor on, and has been read anew. */
bool value_pane_is_current(const ValuePane *self, const ValueNode *node);
void value_pane_add_watch(Pane *pane, const char *expression);
void value_pane_remove_watch(Pane *pane, ValueNode *watch);
/* The variable under the cursor of a pane of values that has the focus; else NULL. */
const ValueNode *value_pane_node_in_focus(const Ui *ui);
/* A line for each row that is unfolded; NULL while the pane is out of sight. */
char *value_pane_text(const Pane *pane);
