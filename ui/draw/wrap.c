#include "draw/wrap.h"

#include "base/printable.h"

#include <wchar.h>

static const char *end_of_line(const char *start, int width) {
    const char *last_space = NULL;
    const char *at = start;
    for (int columns = 0; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > start) {
            last_space = at;
        }
        columns += ABS(wcwidth((wchar_t)g_utf8_get_char(at)));
        if (columns > width && at > start) {
            return last_space ? last_space : at;
        }
    }
    return at;
}

void wrap_text(GPtrArray *lines, const char *text, int width) {
    g_autofree char *printable = g_strdelimit(printable_lines(text), "\t", ' ');
    for (const char *start = printable; *start;) {
        const char *end = end_of_line(start, width);
        g_ptr_array_add(lines, g_strndup(start, (size_t)(end - start)));
        start = end + (*end == ' ' || *end == '\n');
    }
}
