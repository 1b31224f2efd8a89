/* The inside of a Row, for the code that starts one and puts it on the screen. */
#pragma once

#include "draw/row.h"

enum {
    ROW_COLUMN_LIMIT = 1024,
};

typedef struct {
    gunichar character; /* 0 in the second column of a wide one */
    gunichar combining;
    Role role; /* ROLE_COUNT where it has a style of its own */
    Style style;
} Cell;

struct Row {
    int width;
    int column;     /* in the text, before any sideways scroll */
    int length;     /* of `cells` */
    int gutter;     /* the column where the text that scrolls begins */
    int scroll;     /* how many of its columns are out of view to the left */
    int right_from; /* the first cell that stands against the right edge; -1 for none */
    bool cut;
    bool has_background;
    Role background;
    GString *words;                   /* where set, it gets the text, and no cell is made */
    Cell cells[2 * ROW_COLUMN_LIMIT]; /* the left part and the right one may each fill the width */
};

void row_begin(Row *row, int width);
/* `gutter` is what the same row had when it was drawn without a scroll. */
void row_begin_scrolled(Row *row, int width, int gutter, int scroll);
void row_begin_search(Row *row, GString *words);
/* Joins the two parts and marks a cut: afterwards `length` is at most `width`. */
void row_finish(Row *row);
/* Finishes it, no wider than its text. */
void row_shrink(Row *row);
void row_replace_role(Row *row, Role from, Role to);
/* Gives each occurrence of `text` that role. */
void row_highlight(Row *row, const char *text, bool ignore_case, Role role);

void row_set_tab_width(int columns);
