#include "program/source_paths.h"

#include "base/intern.h"

#include <glib.h>

struct SourcePaths {
    const SourceMap *source_map;
    GHashTable *resolved; /* by the address of libdw's string */
};

SourcePaths *source_paths_new(const SourceMap *source_map) {
    SourcePaths *paths = g_new(SourcePaths, 1);
    *paths = (SourcePaths){source_map, g_hash_table_new(NULL, NULL)};
    return paths;
}

void source_paths_free(SourcePaths *paths) {
    g_hash_table_unref(paths->resolved);
    g_free(paths);
}

const char *source_paths_resolve(SourcePaths *paths, Dwarf_Die *unit, const char *name) {
    const char *result = g_hash_table_lookup(paths->resolved, name);
    if (result || !name) {
        return result;
    }
    const char *folder = g_path_is_absolute(name) ? NULL : die_string(unit, DW_AT_comp_dir);
    g_autofree char *built = g_build_filename(folder ? folder : "", name, NULL);
    g_autofree char *path = source_map_on_disk(paths->source_map, built);
    result = intern(path);
    g_hash_table_insert(paths->resolved, (void *)name, (void *)result);
    return result;
}
