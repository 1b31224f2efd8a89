#include "launch/diagnostics.h"

#include "base/folders.h"

#include <string.h>

enum {
    PATH_GROUP = 1,
    LINE_GROUP,
    COLUMN_GROUP,
};

/* Cargo's paths start at the workspace's root, which may lie above the folder that it runs in. */
static const char *find_file(const Diagnostics *diagnostics, const char *path) {
    const char *folder =
        *path == '/' ? "/" : folder_holding(diagnostics->arena, diagnostics->folder, path);
    g_autofree char *whole = folder ? g_canonicalize_filename(path, folder) : NULL;
    return whole && g_file_test(whole, G_FILE_TEST_IS_REGULAR)
               ? arena_string(diagnostics->arena, whole)
               : NULL;
}

static uint32_t number_in(const GMatchInfo *match, int group) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits ? (uint32_t)g_ascii_strtoull(digits, NULL, 10) : 0;
}

static Position find_position(const Diagnostics *diagnostics, const char *text) {
    static GRegex *place;
    if (!place) {
        place = g_regex_new("^(?: *--> |CMake Error at )?([^ :][^:]*):(\\d{1,9})(?::(\\d{1,9}))?",
                            G_REGEX_RAW, 0, NULL);
    }
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(place, text, 0, &match)) {
        return (Position){0};
    }
    g_autofree char *path = g_match_info_fetch(match, PATH_GROUP);
    const char *file = find_file(diagnostics, path);
    return file ? (Position){file, number_in(match, LINE_GROUP), number_in(match, COLUMN_GROUP)}
                : (Position){0};
}

BuildLine diagnostics_read(Diagnostics *diagnostics, const char *text) {
    bool locates = g_str_has_prefix(text + strspn(text, " "), "--> ");
    bool is_error =
        g_str_has_prefix(text, "error") || g_str_has_prefix(text, "CMake Error") ||
        (*text != ' ' && (strstr(text, ": error: ") || strstr(text, ": fatal error: ") ||
                          strstr(text, ": undefined reference")));
    BuildLine line = {text, find_position(diagnostics, text),
                      is_error || (locates && diagnostics->is_in_error)};
    diagnostics->is_in_error = is_error;
    if (is_error && !diagnostics->first_error) {
        diagnostics->first_error = arena_string(diagnostics->arena, text);
    }
    return line;
}
