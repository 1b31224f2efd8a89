#include "dwarf/source_paths.h"

#include "base/intern.h"

#include <glib.h>
#include <string.h>

struct SourcePaths {
    char *const *source_maps;
    GHashTable *resolved; /* by the address of libdw's string */
};

SourcePaths *source_paths_new(char *const *source_maps) {
    SourcePaths *paths = g_new(SourcePaths, 1);
    *paths = (SourcePaths){source_maps, g_hash_table_new(NULL, NULL)};
    return paths;
}

void source_paths_free(SourcePaths *paths) {
    g_hash_table_unref(paths->resolved);
    g_free(paths);
}

static char *moved(char *const *source_maps, const char *path) {
    for (; *source_maps; source_maps++) {
        const char *map = *source_maps;
        size_t length = strcspn(map, "=");
        if (length > 0 && map[length] && strncmp(path, map, length) == 0 &&
            (path[length] == '/' || path[length] == '\0' || map[length - 1] == '/')) {
            return g_build_filename(map + length + 1, path + length, NULL);
        }
    }
    return g_strdup(path);
}

const char *source_paths_resolve(SourcePaths *paths, Dwarf_Die *unit, const char *name) {
    const char *result = g_hash_table_lookup(paths->resolved, name);
    if (result || !name) {
        return result;
    }
    const char *folder = g_path_is_absolute(name) ? NULL : die_string(unit, DW_AT_comp_dir);
    g_autofree char *built = g_build_filename(folder ? folder : "", name, NULL);
    g_autofree char *path = moved(paths->source_maps, built);
    bool is_known = g_path_is_absolute(path) || g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *absolute = is_known ? g_canonicalize_filename(path, NULL) : NULL;
    result = intern(absolute ? absolute : path);
    g_hash_table_insert(paths->resolved, (void *)name, (void *)result);
    return result;
}
