#include "base/printable.h"

#include <stdbool.h>
#include <string.h>

/* These reorder what is shown around them, so a name could pass for another. */
static bool is_direction_override(gunichar character) {
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *spell_out_controls(const char *text, const char *kept) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character) && !strchr(kept, *at)) {
            g_string_append_printf(result, "\\x%02x", character);
        } else if (is_direction_override(character)) {
            g_string_append_printf(result, "\\u%04x", character);
        } else {
            g_string_append_unichar(result, character);
        }
    }
    return g_string_free(result, FALSE);
}

char *printable_line(const char *text) {
    return spell_out_controls(text, "");
}

char *printable_lines(const char *text) {
    return spell_out_controls(text, "\n\t");
}
