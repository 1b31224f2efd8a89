/* Parts of a path, and the paths of ltui's own files. */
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

/* The path that leads there from the folder of ltui's program. The caller frees it. */
static inline char *path_beside_program(const char *relative) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : "");
    return g_build_filename(folder, relative, NULL);
}
