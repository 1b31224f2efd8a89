#include "input/history.h"

#include <string.h>

enum {
    LINES_LIMIT = 500,
    PRIVATE_FOLDER = 0700,
    PRIVATE_FILE = 0600,
};

struct History {
    GHashTable *lists; /* by name, each a GPtrArray */
    GHashTable *changed;
};

History *history_new(void) {
    History *history = g_new(History, 1);
    history->lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    history->changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return history;
}

static char *path_of(const char *name) {
    return g_build_filename(g_get_user_state_dir(), "ltui", "history", name, NULL);
}

static void append(GPtrArray *lines, const char *line) {
    if (!*line || !g_utf8_validate(line, -1, NULL)) {
        return;
    }
    char *copy = g_strdup(line);
    guint twin = 0;
    if (g_ptr_array_find_with_equal_func(lines, copy, g_str_equal, &twin) ||
        lines->len == LINES_LIMIT) {
        g_ptr_array_remove_index(lines, twin);
    }
    g_ptr_array_add(lines, copy);
}

static GPtrArray *list_named(History *history, const char *name) {
    GPtrArray *lines = g_hash_table_lookup(history->lists, name);
    if (lines) {
        return lines;
    }
    lines = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(history->lists, g_strdup(name), lines);
    g_autofree char *path = path_of(name);
    g_autofree char *text = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL)) {
        g_auto(GStrv) saved = g_strsplit_set(text, "\r\n", -1);
        for (char **line = saved; *line; line++) {
            append(lines, *line);
        }
    }
    return lines;
}

const GPtrArray *history_lines(History *history, const char *name) {
    return list_named(history, name);
}

void history_add(History *history, const char *name, const char *line) {
    append(list_named(history, name), line);
    g_hash_table_add(history->changed, g_strdup(name));
}

static void save(void *name, G_GNUC_UNUSED void *same, void *history) {
    const GPtrArray *lines = list_named(history, name);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(text, "%s\n", (const char *)lines->pdata[i]);
    }
    g_autofree char *path = path_of(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, PRIVATE_FOLDER);
    g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, PRIVATE_FILE,
                             NULL);
}

void history_free(History *history) {
    g_hash_table_foreach(history->changed, save, history);
    g_hash_table_unref(history->lists);
    g_hash_table_unref(history->changed);
    g_free(history);
}
