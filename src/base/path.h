/* Parts of a path, without a copy. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* What follows the last slash. */
static inline const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Whether `tail` is the whole path or its last components. */
static inline bool path_ends_with(const char *path, const char *tail) {
    size_t excess = strlen(path) - strlen(tail);
    return g_str_has_suffix(path, tail) && (excess == 0 || path[excess - 1] == '/');
}
