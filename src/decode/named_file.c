#include "decode/named_file.h"

#include <string.h>

static const char *after_source_maps(Scene *scene, const char *path) {
    for (char **map = scene_options(scene)->source_maps; *map; map++) {
        size_t length = strcspn(*map, "=");
        const char *replacement = *map + length + 1;
        while (length > 0 && (*map)[length - 1] == '/') {
            length--;
        }
        if (strncmp(path, *map, length) == 0 && path[length] == '/') {
            g_autofree char *moved = g_build_filename(replacement, path + length, NULL);
            g_autofree char *absolute = g_canonicalize_filename(moved, NULL);
            return arena_string(scene_arena(scene), absolute);
        }
    }
    return arena_string(scene_arena(scene), path);
}

const char *named_file_resolve(Scene *scene, const char *name) {
    Debuggee *debuggee = scene_debuggee(scene);
    bool is_absolute = g_path_is_absolute(name);
    const char *folder =
        is_absolute ? NULL : debuggee->ops->working_directory(debuggee, scene_arena(scene));
    g_autofree char *absolute = g_canonicalize_filename(name, folder);
    const char *path = after_source_maps(scene, absolute);
    return is_absolute || g_file_test(path, G_FILE_TEST_IS_REGULAR)
               ? path
               : arena_string(scene_arena(scene), name);
}
