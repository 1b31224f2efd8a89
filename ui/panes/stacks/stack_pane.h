/* What the native and the logical pane share: they follow the selected frame, and choose it. */
#pragma once

#include "panes/stacks/frame_columns.h"
#include "state/selection.h"

typedef struct {
    Pane pane;
    SelectionChanges seen;
    FrameWidths widths;
    /* The stack's latest change, where its frames differ in that; valid for one paint. */
    const Annotation *newest;
} StackPane;

/* Selects the next frame outward, or with -1 inward, past folded rows. */
void stack_pane_step(Pane *pane, int step);
/* Selects this pane's side of the selected frame; false where it has none. */
bool stack_pane_take_selection(Pane *pane);

/* The rest serves the two classes. */
void stack_pane_update(Pane *pane);
size_t stack_pane_row_count(Pane *pane);
bool stack_pane_load_more(Pane *pane);
void stack_pane_select(Pane *pane);
void stack_pane_activate(Pane *pane);
void stack_pane_set_open(Pane *pane, bool open);

/* Describes the frame of a row; false for a row that is no single frame. */
typedef bool FrameDescriber(Pane *pane, const FrameLine *line, bool with_history, FrameText *text);

/* Measures the rows in view, and gives the text for a pane that has none. */
void stack_pane_prepare(Pane *pane, PaneLabels *labels, FrameDescriber *describe);
const FrameRows *stack_pane_rows(const Pane *pane);
void stack_pane_add_history(Pane *pane, FrameText *text, Position position, uint32_t function_line);
/* The first column, and the background: whether the row is the selected frame or linked to it. */
void stack_pane_add_mark(Pane *pane, Row *row, bool selected);
void stack_pane_add_repeat(Pane *pane, const FrameLine *line, Row *row);
