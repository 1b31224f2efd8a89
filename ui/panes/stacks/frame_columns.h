/* A frame's name, place and history, in columns that give way to one another as the pane narrows.
 */
#pragma once

#include "panes/git_marks.h"

enum {
    PLACE_BYTES = 320,
};

typedef struct {
    const char *name;
    char address[PLACE_BYTES]; /* stands in for a name that is NULL */
    const char *detail;        /* straight after the name */
    const char *remark;        /* after that, dimmed */
    Role role;
    int indent;
    char place[PLACE_BYTES];
    size_t file_length;  /* the bytes of `place` before its line */
    bool place_at_right; /* which keeps an edge straight where names differ much in length */
    bool has_source;
    Units units;
    const Annotation *annotation;
    bool newest;
} FrameText;

/* The widest of each part so far. They only grow, so that the columns hold still. */
typedef struct {
    int name;
    int place;
    int units;
    int author;
    bool has_history;
} FrameWidths;

/* FILE:LINE, or with `with_column` FILE:LINE:COLUMN. Leaves it alone where there is no file. */
void frame_text_set_position(FrameText *text, Position position, bool with_column);
/* For a frame without source: its module, and without a name MODULE+OFFSET or the address. */
void frame_text_set_code(FrameText *text, const NativeFrame *frame);

void frame_widths_take(FrameWidths *widths, const FrameText *text);
/* Fills the rest of the row. */
void frame_columns_add(const Ui *ui, Row *row, const FrameWidths *widths, const FrameText *text);
