/* What the variables, raw frame and registers panes share: a lazy tree of a frame's values. */
#pragma once

#include "pane.h"
#include "panes/values/value_tree.h"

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
    GPtrArray *asked;    /* ValueNode: those of this generation; a request's tag indexes it */
    char *failure;       /* why the frame has no values */
} ValuePane;

void value_pane_init(Pane *pane, RequestKind source);
void value_pane_destroy(Pane *pane);
void value_pane_refresh(Pane *pane);
size_t value_pane_row_count(Pane *pane);
void value_pane_draw_row(Pane *pane, size_t index, Row *row);
void value_pane_draw_title(Pane *pane, Row *row);
void value_pane_draw_footer(Pane *pane, Row *row);
const char *value_pane_empty_text(Pane *pane);
void value_pane_moved(Pane *pane, size_t index);
void value_pane_activate(Pane *pane, size_t index);
void value_pane_set_open(Pane *pane, size_t index, bool open);

#define VALUE_PANE_METHODS                                                                         \
    .place = PLACE_SIDE, .size = sizeof(ValuePane), .destroy = value_pane_destroy,                 \
    .refresh = value_pane_refresh, .row_count = value_pane_row_count,                              \
    .draw_row = value_pane_draw_row, .draw_title = value_pane_draw_title,                          \
    .draw_footer = value_pane_draw_footer, .empty_text = value_pane_empty_text,                    \
    .moved = value_pane_moved, .activate = value_pane_activate, .set_open = value_pane_set_open

/* The variable under the cursor; NULL, with a complaint, where there is none to act on now. */
ValueNode *value_pane_chosen(Pane *pane);
void value_pane_add_watch(Pane *pane, const char *expression);
void value_pane_remove_watch(Pane *pane, ValueNode *watch);

/* Actions. */
void value_pane_toggle_hex(Pane *pane);
void value_pane_change_value(Pane *pane);
