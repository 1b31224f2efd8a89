#include "config/ini_file.h"

#include "base/error.h"
#include "source/text_file.h"

#include <string.h>

enum {
    LARGEST_FILE = 1024 * 1024,
    LONGEST_LINE = 16 * 1024,
};

/* Without its comment and quotes. A "#ff8700" or a lone "#" is no comment. */
static char *bare_value(char *written) {
    char *value = g_strchug(written);
    char *closing = *value == '"' ? strchr(value + 1, '"') : NULL;
    for (char *at = closing ? closing : value; *at; at++) {
        if (g_ascii_isspace(at[0]) && at[1] == '#' && g_ascii_isspace(at[2])) {
            *at = '\0';
            break;
        }
    }
    g_strchomp(value);
    if (closing && !closing[1]) {
        *closing = '\0';
        memmove(value, value + 1, (size_t)(closing - value));
    }
    return value;
}

static void drop_semicolon_comment(char *line) {
    for (; *line; line++) {
        if (g_ascii_isspace(line[0]) && line[1] == ';') {
            *line = '\0';
            return;
        }
    }
}

/* GLib's key files cannot serve: they keep one value of a repeated key, and no line numbers. */
static bool read_line(char *line, IniEntry *entry, IniVisitor *visit, void *payload,
                      GError **error) {
    line += strspn(line, " \t\f\v");
    if (!*line || *line == '#' || *line == ';') {
        return true;
    }
    if (strlen(line) > LONGEST_LINE) {
        return fail(error, "the line is longer than %d KiB", LONGEST_LINE / 1024);
    }
    drop_semicolon_comment(line);
    char *end = strpbrk(line, *line == '[' ? "]" : "=:");
    if (!end) {
        return fail(error, "expected '[section]' or 'key = value'");
    }
    *end = '\0';
    if (*line == '[') {
        entry->section = g_strstrip(line + 1);
        return true;
    }
    g_autofree char *key = g_ascii_strdown(g_strchomp(line), -1);
    return visit(payload, &(IniEntry){entry->section, key, bare_value(end + 1), entry->line},
                 error);
}

bool ini_text_read(const char *name, const char *text, IniVisitor *visit, void *payload,
                   GError **error) {
    g_autoptr(GString) plain = g_string_new(text + (g_str_has_prefix(text, "\ufeff") ? 3 : 0));
    g_string_replace(plain, "\u00a0", " ", 0); /* as pasted from a web page */
    g_string_replace(plain, "\r\n", "\n", 0);
    IniEntry entry = {.section = ""};
    for (char *rest = plain->str, *line; (line = strsep(&rest, "\r\n"));) {
        entry.line++;
        if (!read_line(line, &entry, visit, payload, error)) {
            g_prefix_error(error, "%s:%d: ", name, entry.line);
            return false;
        }
    }
    return true;
}

bool ini_file_read(const char *path, IniVisitor *visit, void *payload, GError **error) {
    if (strcmp(path, "/dev/null") == 0) {
        return true;
    }
    size_t length = 0;
    g_autofree char *text = text_file_read(path, LARGEST_FILE, &length, error);
    if (!text) {
        return false;
    }
    if (strlen(text) != length) {
        return fail(error, "%s: holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    }
    return ini_text_read(path, text, visit, payload, error);
}
