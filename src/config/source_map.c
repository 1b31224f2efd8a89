#include "config/source_map.h"

#include "base/root.h"

#include <string.h>

static const char *without_dots(const char *path) {
    while (g_str_has_prefix(path, "./")) {
        path += 1 + strspn(path + 1, "/");
    }
    return strcmp(path, ".") == 0 ? "" : path;
}

/* What follows the folder in the path; NULL where it lies elsewhere. "." holds any relative path.
 */
static const char *within(const char *folder, const char *path) {
    folder = without_dots(folder);
    path = without_dots(path);
    size_t length = strlen(folder);
    if (length == 0) {
        return g_path_is_absolute(path) ? NULL : path;
    }
    while (length > 0 && folder[length - 1] == '/') {
        length--;
    }
    bool holds = strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
    return holds ? path + length : NULL;
}

/* NULL where no pair fits. */
static char *moved(char *const *maps, const char *path, bool backwards) {
    for (; *maps; maps++) {
        size_t split = strcspn(*maps, "=");
        g_autofree char *built = g_strndup(*maps, split);
        g_autofree char *now = g_canonicalize_filename(*maps + split + 1, NULL);
        const char *rest = within(backwards ? now : built, path);
        if (rest) {
            return g_build_filename(backwards ? built : now, rest, NULL);
        }
    }
    return NULL;
}

/* The root's path for it as written, for the sake of the way back, unless a link leaves the root.
 */
static char *in_root(const char *root, const char *path) {
    g_autofree char *found = root && g_path_is_absolute(path) ? root_resolve(root, path) : NULL;
    if (!found || strcmp(found, path) == 0) {
        return g_strdup(path);
    }
    g_autofree char *plain = g_build_filename(root, path, NULL);
    return g_strdup(is_same_file(plain, found) ? plain : found);
}

char *source_map_on_disk(const SourceMap *map, const char *built_path) {
    g_autofree char *path = moved(map->pairs, built_path, false);
    path = path ? path : in_root(map->root, built_path);
    bool is_known = g_path_is_absolute(path) || g_file_test(path, G_FILE_TEST_EXISTS);
    return is_known ? g_canonicalize_filename(path, NULL) : g_steal_pointer(&path);
}

char *source_map_as_built(const SourceMap *map, const char *path) {
    g_autofree char *built = moved(map->pairs, path, true);
    const char *inside = map->root ? within(map->root, path) : NULL;
    return g_strdup(without_dots(built ? built : inside ? inside : path));
}
