/* What the native and the logical pane share: they follow the selected frame, and choose it. */
#pragma once

#include "panes/stacks/frame_columns.h"
#include "state/stack.h"

extern const PaneClass native_pane_class;
extern const PaneClass logical_pane_class;

typedef struct {
    Pane pane;
    FrameWidths widths;
    /* The stack's latest change, where its frames differ in that; valid for one paint. */
    const Annotation *newest;
} StackPane;

/* Describes the frame of a row; false for a row that is no single frame. */
typedef bool FrameDescriber(Pane *pane, const FrameLine *line, bool with_history, FrameText *text);

/* Another stack is on screen. */
void stack_pane_reset(Pane *pane);
/* Puts the cursor on the selected frame; with `reveal` the view goes there too. */
void stack_pane_follow(Pane *pane, bool reveal);
/* Selects the next frame outward, or with -1 inward, past folded rows. */
void stack_pane_step(Pane *pane, int step);
/* Selects this pane's side of the selected frame; false where it has none. */
bool stack_pane_take_selection(Pane *pane);

/* The rest serves the two classes. */
const FrameRows *stack_pane_rows(const Pane *pane);
size_t stack_pane_row_count(Pane *pane);
bool stack_pane_load_more(Pane *pane);
const char *stack_pane_empty_text(Pane *pane);
void stack_pane_moved(Pane *pane, size_t index);
void stack_pane_activate(Pane *pane, size_t index);
void stack_pane_set_open(Pane *pane, size_t index, bool open);

void stack_pane_prepare(Pane *pane, FrameDescriber *describe);
void stack_pane_add_history(Pane *pane, FrameText *text, Position position, uint32_t function_line);
/* The first column, and the background: whether the row is the selected frame or linked to it. */
void stack_pane_add_mark(Pane *pane, Row *row, bool selected);
void stack_pane_add_repeat(Pane *pane, const FrameLine *line, Row *row);
