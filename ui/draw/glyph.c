#include "draw/glyph.h"

#include <stddef.h>

static const struct {
    const char *unicode;
    const char *ascii;
    const char *meaning;
} glyphs[GLYPH_COUNT] = {
    [GLYPH_SELECTED] = {"▶", ">", "the selected frame, and the line where it stands"},
    [GLYPH_LINKED] = {"▹", "-", "the same frame in the other stack"},
    [GLYPH_WAITING] = {"‖", "=", "a frame that waits, and is on no thread"},
    [GLYPH_NOT_STARTED] = {"◌", "0", "a coroutine that has not started"},
    [GLYPH_FINISHED] = {"✓", "x", "a coroutine that has finished"},
    [GLYPH_INFERRED] = {"≈", "~", "inferred rather than read; the note says why"},
    [GLYPH_CLOSED] = {"▸", "+", "folded; Enter unfolds it"},
    [GLYPH_OPEN] = {"▾", "v", NULL},
    [GLYPH_REPEAT] = {"↻", "@", "frames that repeat, folded and counted"},
    [GLYPH_BREAKPOINT] = {"●", "B", "a breakpoint"},
    [GLYPH_BREAKPOINT_CONDITIONAL] = {"◐", "C", "a breakpoint with a condition"},
    [GLYPH_BREAKPOINT_DISABLED] = {"○", "b", "a breakpoint that is disabled, or matches no code"},
    [GLYPH_SUSPENSION] = {"◇", "o", "a line where the function can suspend"},
    [GLYPH_SUSPENDED_HERE] = {"◆", "#", "the line where the selected frame waits"},
    [GLYPH_NEWEST] = {"★", "*", "the frame whose line changed most recently"},
    [GLYPH_NEW_LINE] = {"+", "+", "with --since: the frame's line has changed"},
    [GLYPH_NEW_FUNCTION] = {"±", "%", "with --since: another line of its function has"},
    [GLYPH_CHANGED] = {"•", "*", "a value that has changed since the last stop"},
    [GLYPH_WARNING] = {"!", "!", NULL},
    [GLYPH_ELLIPSIS] = {"…", "~", NULL},
    [GLYPH_TIMES] = {"×", "x", NULL},
    [GLYPH_ARROW] = {"→", ">", NULL},
    [GLYPH_HORIZONTAL] = {"─", "-", NULL},
    [GLYPH_VERTICAL] = {"│", "|", NULL},
    [GLYPH_THUMB] = {"┃", "#", NULL},
    [GLYPH_TOP_LEFT] = {"┌", "+", NULL},
    [GLYPH_TOP_RIGHT] = {"┐", "+", NULL},
    [GLYPH_BOTTOM_LEFT] = {"└", "+", NULL},
    [GLYPH_BOTTOM_RIGHT] = {"┘", "+", NULL},
};

static bool ascii_only;

const char *glyph_text(Glyph glyph) {
    return ascii_only ? glyphs[glyph].ascii : glyphs[glyph].unicode;
}

const char *glyph_meaning(Glyph glyph) {
    return glyphs[glyph].meaning;
}

void glyph_use_ascii(bool ascii) {
    ascii_only = ascii;
}
