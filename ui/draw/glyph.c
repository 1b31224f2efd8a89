#include "draw/glyph.h"

#include <stddef.h>

static const struct {
    const char *unicode;
    const char *ascii;
    const char *meaning;
} glyphs[GLYPH_COUNT] = {
#define GLYPH_ROW(name, unicode, ascii, meaning) {unicode, ascii, meaning},
    GLYPHS(GLYPH_ROW)
#undef GLYPH_ROW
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
