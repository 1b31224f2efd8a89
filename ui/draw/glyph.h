/* Marks that read without colour. Each is one column wide, in UTF-8 and in ASCII. */
#pragma once

#include <stdbool.h>

typedef enum {
    GLYPH_SELECTED,
    GLYPH_LINKED,
    GLYPH_WAITING,
    GLYPH_NOT_STARTED,
    GLYPH_FINISHED,
    GLYPH_INFERRED,
    GLYPH_CLOSED,
    GLYPH_OPEN,
    GLYPH_REPEAT,
    GLYPH_BREAKPOINT,
    GLYPH_BREAKPOINT_CONDITIONAL,
    GLYPH_BREAKPOINT_DISABLED,
    GLYPH_SUSPENSION,
    GLYPH_SUSPENDED_HERE,
    GLYPH_NEWEST,
    GLYPH_NEW_LINE,
    GLYPH_NEW_FUNCTION,
    GLYPH_CHANGED,
    GLYPH_WARNING,
    GLYPH_ELLIPSIS,
    GLYPH_TIMES,
    GLYPH_ARROW,
    GLYPH_HORIZONTAL,
    GLYPH_VERTICAL,
    GLYPH_THUMB,
    GLYPH_TOP_LEFT,
    GLYPH_TOP_RIGHT,
    GLYPH_BOTTOM_LEFT,
    GLYPH_BOTTOM_RIGHT,
    GLYPH_COUNT,
} Glyph;

const char *glyph_text(Glyph glyph);
/* What the mark means, for the help; NULL for one that only decorates. */
const char *glyph_meaning(Glyph glyph);
void glyph_use_ascii(bool ascii);
