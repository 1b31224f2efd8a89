#include "config/ini_file.h"

#include "base/error.h"
#include "source/text_file.h"

#include <ini.h>
#include <string.h>

enum {
    LARGEST_FILE = 1024 * 1024,
    LONGEST_LINE = 16 * 1024,
};

typedef struct {
    const char *rest;
    int line;
    char *whole_line;
    IniVisitor *visit;
    void *payload;
    GError *error;
    int error_line;
} Reader;

/* Feeds inih a line at a time, to count lines, and without indentation, which it would join. Its
 * buffer is short, so it sees only the start of a line, and the value is taken from the whole. */
static char *next_line(char *buffer, int size, void *stream) {
    Reader *reader = stream;
    if (!*reader->rest || reader->error) {
        return NULL;
    }
    reader->line++;
    const char *start = reader->rest + strspn(reader->rest, " \t\f\v");
    size_t length = strcspn(start, "\r\n");
    reader->rest =
        start + length + (g_str_has_prefix(start + length, "\r\n") ? 2 : !!start[length]);
    if (*start == '#' || *start == ';') {
        length = 0;
    }
    if (length > LONGEST_LINE) {
        fail(&reader->error, "the line is longer than %d KiB", LONGEST_LINE / 1024);
        reader->error_line = reader->line;
        return NULL;
    }
    g_free(reader->whole_line);
    reader->whole_line = g_strndup(start, length);
    g_strlcpy(buffer, reader->whole_line, (size_t)size - 1); /* a full buffer is an error to it */
    return buffer;
}

/* Without its comment and quotes. A "#ff8700" or a lone "#" is no comment. */
static char *bare_value(const char *line) {
    const char *written = strpbrk(line, "=:") + 1;
    const char *comment = written;
    while (*comment && !(g_ascii_isspace(comment[0]) && comment[1] == ';')) {
        comment++;
    }
    char *value = g_strchug(g_strndup(written, (size_t)(comment - written)));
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

static int on_entry(void *user, const char *section, const char *key,
                    G_GNUC_UNUSED const char *start) {
    Reader *reader = user;
    g_autofree char *lower_key = g_ascii_strdown(key, -1);
    g_autofree char *bare_section = g_strstrip(g_strdup(section));
    g_autofree char *unquoted = bare_value(reader->whole_line);
    IniEntry entry = {bare_section, lower_key, unquoted, reader->line};
    if (!reader->visit(reader->payload, &entry, &reader->error)) {
        reader->error_line = reader->line;
    }
    return 1;
}

bool ini_text_read(const char *name, const char *text, IniVisitor *visit, void *payload,
                   GError **error) {
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, "\u00a0", " ", 0); /* as pasted from a web page */
    Reader reader = {.rest = spaced->str, .visit = visit, .payload = payload};
    int malformed_line = ini_parse_stream(next_line, &reader, on_entry, &reader);
    g_free(reader.whole_line);
    g_autoptr(GError) refusal = reader.error;
    if (malformed_line > 0) {
        return fail(error, "%s:%d: expected '[section]' or 'key = value'", name, malformed_line);
    }
    return !refusal || fail(error, "%s:%d: %s", name, reader.error_line, refusal->message);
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
