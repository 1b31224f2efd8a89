/* Marks that read without colour. Each is one column wide, in UTF-8 and in ASCII. */
#pragma once

#include <stdbool.h>

/* The enum's name, the two spellings, and what it means. */
#define GLYPHS(GLYPH)                                                                              \
    GLYPH(SELECTED, "▶", ">", "the selected frame, and the line where it stands")                  \
    GLYPH(LINKED, "▹", "-", "the same frame in the other stack")                                   \
    GLYPH(WAITING, "‖", "=", "a frame that waits, and is on no thread")                            \
    GLYPH(NOT_STARTED, "◌", "0", "a coroutine that has not started")                               \
    GLYPH(FINISHED, "✓", "x", "a coroutine that has finished")                                     \
    GLYPH(INFERRED, "≈", "~", "inferred rather than read; the note says why")                      \
    GLYPH(CLOSED, "▸", "+", "folded; Enter unfolds it")                                            \
    GLYPH(OPEN, "▾", "v", NULL)                                                                    \
    GLYPH(REPEAT, "↻", "@", "frames that repeat, folded and counted")                              \
    GLYPH(BREAKPOINT, "●", "B", "a breakpoint")                                                    \
    GLYPH(BREAKPOINT_CONDITIONAL, "◐", "C", "a breakpoint with a condition")                       \
    GLYPH(BREAKPOINT_DISABLED, "○", "b", "a breakpoint that is disabled, or matches no code")      \
    GLYPH(SUSPENSION, "◇", "o", "a line where the function can suspend")                           \
    GLYPH(SUSPENDED_HERE, "◆", "#", "the line where the selected frame waits")                     \
    GLYPH(NEWEST, "★", "*", "the frame whose line changed most recently")                          \
    GLYPH(NEW_LINE, "+", "+", "with --since: the frame's line has changed")                        \
    GLYPH(NEW_FUNCTION, "±", "%", "with --since: another line of its function has")                \
    GLYPH(CHANGED, "•", "*", "a value that has changed since the last stop")                       \
    GLYPH(WARNING, "!", "!", NULL)                                                                 \
    GLYPH(ELLIPSIS, "…", "~", NULL)                                                                \
    GLYPH(TIMES, "×", "x", NULL)                                                                   \
    GLYPH(ARROW, "→", ">", NULL)                                                                   \
    GLYPH(HORIZONTAL, "─", "-", NULL)                                                              \
    GLYPH(VERTICAL, "│", "|", NULL)                                                                \
    GLYPH(THUMB, "┃", "#", NULL)                                                                   \
    GLYPH(TOP_LEFT, "┌", "+", NULL)                                                                \
    GLYPH(TOP_RIGHT, "┐", "+", NULL)                                                               \
    GLYPH(BOTTOM_LEFT, "└", "+", NULL)                                                             \
    GLYPH(BOTTOM_RIGHT, "┘", "+", NULL)

typedef enum {
#define GLYPH_ENUMERATOR(name, unicode, ascii, meaning) GLYPH_##name,
    GLYPHS(GLYPH_ENUMERATOR)
#undef GLYPH_ENUMERATOR
    GLYPH_COUNT,
} Glyph;

const char *glyph_text(Glyph glyph);
/* What the mark means, for the help; NULL for one that only decorates. */
const char *glyph_meaning(Glyph glyph);
void glyph_use_ascii(bool ascii);
