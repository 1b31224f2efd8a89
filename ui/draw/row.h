/* One line of a pane, built from left to right. Any bytes may be added: controls and invalid ones
 * are spelt out here, and widths are in columns. What does not fit is cut. */
#pragma once

#include "draw/glyph.h"
#include "draw/role.h"
#include "draw/style.h"

#include <glib.h>

enum {
    ROW_COLUMN_LIMIT = 1024,
};

typedef struct {
    gunichar character; /* 0 in the second column of a wide one */
    gunichar combining;
    Role role; /* ROLE_COUNT where it has a style of its own */
    Style style;
} Cell;

typedef struct {
    int width;
    int column;     /* taken so far, with those that are scrolled out of view */
    int length;     /* of `cells` */
    int gutter;     /* the column where the text that scrolls begins */
    int scroll;     /* how many of its columns are out of view to the left */
    int right_from; /* the first cell that stands against the right edge; -1 for none */
    bool cut;
    bool has_background;
    Role background;
    GString *words;                   /* see `row_begin_search` */
    Cell cells[2 * ROW_COLUMN_LIMIT]; /* the left part and the right one may each fill the width */
} Row;

typedef enum {
    FOLD_NONE,
    FOLD_CLOSED,
    FOLD_OPEN,
} FoldMark;

void row_begin(Row *row, int width);
/* `gutter` is what the same row had when it was drawn without a scroll. */
void row_begin_scrolled(Row *row, int width, int gutter, int scroll);
/* Gathers the text in `words`, and makes no cell. */
void row_begin_search(Row *row, GString *words);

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

/* Joins the two parts and marks a cut: afterwards `length` is at most `width`. */
void row_finish(Row *row);
/* Finishes it, no wider than its text. */
void row_shrink(Row *row);
void row_replace_role(Row *row, Role from, Role to);
/* Gives each occurrence of `text` that role. */
void row_highlight(Row *row, const char *text, bool ignore_case, Role role);

void row_set_tab_width(int columns);
