#include "source/line_text.h"

enum {
    FARTHEST_MOVE = 5000,
};

char *line_text_at(const Source *source, uint32_t line) {
    size_t length = 0;
    const char *bytes = source ? source_line(source, line, &length) : NULL;
    g_autofree char *text = bytes ? g_strstrip(g_utf8_make_valid(bytes, (gssize)length)) : NULL;
    return text && *text ? g_steal_pointer(&text) : NULL;
}

uint32_t line_text_find(const Source *source, uint32_t line, const char *text) {
    for (uint32_t distance = 0; distance <= FARTHEST_MOVE; distance++) {
        uint32_t candidates[] = {line + distance, line - distance};
        for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
            g_autofree char *found = line_text_at(source, candidates[i]);
            if (g_strcmp0(found, text) == 0) {
                return candidates[i];
            }
        }
    }
    return 0;
}
