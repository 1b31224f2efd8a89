#include "sbpf/program_ids.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAP_SIZE_LIMIT = 1 << 20,
};

#define MAP_NAME "program_ids.map"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *hash_in_file(const char *path, const char *program_id) {
    struct stat status;
    g_autofree char *text = NULL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAP_SIZE_LIMIT ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        return NULL;
    }
    size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    g_auto(GStrv) lines = g_strsplit_set(text + start, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) sides = g_strsplit(*line, "=", 2);
        if (sides[0] && sides[1] && strcmp(g_strstrip(sides[0]), program_id) == 0) {
            return g_ascii_strdown(g_strstrip(sides[1]), -1);
        }
    }
    return NULL;
}

static void add_folder(GPtrArray *paths, const char *folder, const char *below) {
    if (folder) {
        g_ptr_array_add(paths, g_build_filename(folder, below, MAP_NAME, NULL));
    }
}

char *program_ids_find_hash(const Options *options, const char *program_id) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **given = options->symbols; *given; given++) {
        if (g_str_has_suffix(*given, ".map")) {
            g_ptr_array_add(paths, g_strdup(*given));
        }
        add_folder(paths, *given, "");
    }
    add_folder(paths, g_getenv("SBF_TRACE_DIR"), "");
    g_autofree char *folder = options->program ? g_path_get_dirname(options->program) : NULL;
    add_folder(paths, folder, "");
    add_folder(paths, folder, "../sbf/trace");
    add_folder(paths, folder, "../../sbf/trace");
    add_folder(paths, ".", "target/sbf/trace");

    char *hash = NULL;
    for (guint i = 0; program_id && i < paths->len && !hash; i++) {
        hash = hash_in_file(paths->pdata[i], program_id);
    }
    return hash;
}
