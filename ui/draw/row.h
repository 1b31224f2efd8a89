/* One line of a pane, built from left to right. Any bytes may be added: controls and invalid ones
 * are spelt out here, and widths are in columns. What does not fit is cut. */
#pragma once

#include "draw/glyph.h"
#include "draw/role.h"
#include "draw/style.h"

#include <glib.h>

typedef struct Row Row;

typedef enum {
    FOLD_NONE,
    FOLD_CLOSED,
    FOLD_OPEN,
} FoldMark;

/* The columns that the row has, and those that are taken so far. */
int row_width(const Row *row);
int row_column(const Row *row);
/* Whether only the row's words are wanted, for a search, so that decoration can be left out. */
bool row_is_searched(const Row *row);
/* The columns that `text` would take. */
int row_measure(const char *text);

/* NULL adds nothing. Tabs reach the next tab stop. */
void row_add(Row *row, Role role, const char *text);
void row_add_bytes(Row *row, Role role, const char *text, size_t length);
void row_printf(Row *row, Role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* In colours of its own, as a program has printed it. */
void row_add_styled(Row *row, Style style, const char *text);
void row_glyph(Row *row, Role role, Glyph glyph);
/* Exactly `width` columns: padded, or cut with an ellipsis at its end. */
void row_add_fitted(Row *row, Role role, const char *text, int width);
/* The same, but cut at its start, as suits a path. */
void row_add_tail(Row *row, Role role, const char *text, int width);
void row_pad_to(Row *row, int column);
/* A tree's indentation and fold mark. */
void row_add_fold_mark(Row *row, int depth, FoldMark mark);

/* What follows stands against the right edge; the text before it is cut to make room. */
void row_align_right(Row *row);
/* What came before stays in place when the pane scrolls sideways. */
void row_end_gutter(Row *row);
/* A look for the whole row, under that of its pieces. */
void row_set_background(Row *row, Role role);
