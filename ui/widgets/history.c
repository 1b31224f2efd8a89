#include "widgets/history.h"

#include "source/text_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    LINES_LIMIT = 500,
    /* A file with more lines is written again, with only those that are kept. */
    FILE_LINES_LIMIT = 2 * LINES_LIMIT,
    FILE_SIZE_LIMIT = 16 << 20,
    PRIVATE_FOLDER = 0700,
    PRIVATE_FILE = 0600,
};

History *history_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static char *path_of(const char *name) {
    return g_build_filename(g_get_user_state_dir(), "ltui", "history", name, NULL);
}

static void keep(GPtrArray *lines, const char *line) {
    if (!*line || !g_utf8_validate(line, -1, NULL)) {
        return;
    }
    guint dropped = 0; /* its duplicate, or else the oldest */
    if (g_ptr_array_find_with_equal_func(lines, line, g_str_equal, &dropped) ||
        lines->len == LINES_LIMIT) {
        g_ptr_array_remove_index(lines, dropped);
    }
    g_ptr_array_add(lines, g_strdup(line));
}

static void rewrite(const char *path, const GPtrArray *lines) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(text, "%s\n", (const char *)lines->pdata[i]);
    }
    g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, PRIVATE_FILE,
                             NULL);
}

GPtrArray *history_lines(History *history, const char *name) {
    GPtrArray *lines = g_hash_table_lookup(history, name);
    if (lines) {
        return lines;
    }
    lines = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(history, g_strdup(name), lines);
    g_autofree char *path = path_of(name);
    size_t length = 0;
    g_autofree char *text = text_file_read(path, FILE_SIZE_LIMIT, &length, NULL);
    g_auto(GStrv) saved = g_strsplit_set(text ? text : "", "\r\n", -1);
    for (char **line = saved; *line; line++) {
        keep(lines, *line);
    }
    /* The next line would otherwise be joined to an unfinished one. */
    if (g_strv_length(saved) > FILE_LINES_LIMIT ||
        (text && length > 0 && text[length - 1] != '\n')) {
        rewrite(path, lines);
    }
    return lines;
}

/* At once and at the end, so that neither a crash nor another ltui loses a line. */
static void append_to_file(const char *name, const char *line) {
    g_autofree char *path = path_of(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, PRIVATE_FOLDER);
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, PRIVATE_FILE);
    if (fd >= 0) {
        g_autofree char *text = g_strconcat(line, "\n", NULL);
        G_GNUC_UNUSED ssize_t written = write(fd, text, strlen(text));
        close(fd);
    }
}

void history_add(History *history, const char *name, const char *line) {
    if (*line) {
        keep(history_lines(history, name), line);
        append_to_file(name, line);
    }
}
