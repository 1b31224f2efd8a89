#include "base/folders.h"

#include <string.h>

const char *folder_holding(Arena *arena, const char *folder, const char *name) {
    g_autofree char *at = g_canonicalize_filename(folder, NULL);
    for (char *slash = at + strlen(at); slash && slash > at; slash = strrchr(at, '/')) {
        *slash = '\0';
        g_autofree char *path = g_build_filename(at, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            return arena_string(arena, at);
        }
    }
    return NULL;
}
