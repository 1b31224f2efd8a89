#include "git/reftable.h"

#include "base/error.h"
#include "git/cursor.h"
#include "git/libgit2.h"
#include "source/text_file.h"

#include <string.h>

enum {
    SIGNATURE = 0x52454654, /* REFT */
    REST_OF_HEADER_BYTES = 19,
    RESTART_BYTES = 3,
    SYMBOLIC_DEPTH_LIMIT = 5,
};

enum {
    VALUE_DELETED,
    VALUE_ID,
    VALUE_ID_AND_PEELED,
    VALUE_SYMBOLIC,
};

static void read_record(Cursor *cursor, GString *name, GHashTable *references) {
    uint64_t kept = cursor_varint(cursor);
    uint64_t length_and_kind = cursor_varint(cursor);
    cursor_next_name(cursor, name, kept, length_and_kind >> 3);
    cursor_varint(cursor); /* when it was updated */
    uint64_t kind = length_and_kind & 7;
    uint64_t size = kind == VALUE_SYMBOLIC ? cursor_varint(cursor) : kind * ID_BYTES;
    const char *value = cursor_take(cursor, size);
    if (kind == VALUE_DELETED) {
        g_hash_table_remove(references, name->str);
    } else if (value) {
        g_hash_table_insert(references, g_strdup(name->str),
                            kind == VALUE_SYMBOLIC ? g_strndup(value, size)
                                                   : g_strdup(id_text(value)));
    }
}

/* A block ends with a list of restart points and their count. The first begins with the file. */
static void read_block(Cursor *cursor, const char *start, GHashTable *references) {
    uint64_t size = cursor_big_endian(cursor, 3);
    size -= (uint64_t)(cursor->at - start);
    cursor->failed |= size < 2;
    const char *body = cursor_take(cursor, size);
    if (!body) {
        return;
    }
    uint64_t restarts = cursor_big_endian(&(Cursor){cursor->at - 2, cursor->at}, 2);
    Cursor records = {body, cursor->at - MIN(2 + restarts * RESTART_BYTES, size)};
    g_autoptr(GString) name = g_string_new(NULL);
    while (records.at < records.end) {
        read_record(&records, name, references);
    }
    cursor->failed |= records.failed;
}

static bool read_table(const char *file, GHashTable *references, GError **error) {
    size_t length = 0;
    g_autofree char *bytes = text_file_read(file, GIT_FILE_LIMIT, &length, error);
    if (!bytes) {
        return false;
    }
    Cursor cursor = {bytes, bytes + length};
    cursor.failed |= cursor_big_endian(&cursor, 4) != SIGNATURE;
    cursor.failed |= cursor_big_endian(&cursor, 1) != 1;
    cursor_take(&cursor, REST_OF_HEADER_BYTES);
    for (const char *start = bytes; cursor_big_endian(&cursor, 1) == 'r'; start = cursor.at) {
        read_block(&cursor, start, references);
        while (cursor.at < cursor.end && !*cursor.at) {
            cursor.at++;
        }
    }
    return !cursor.failed || fail(error, "%s is damaged, or of an unknown version", file);
}

bool reftable_read(const char *list_file, GHashTable *references, GError **error) {
    size_t length = 0;
    g_autofree char *list = text_file_read(list_file, GIT_FILE_LIMIT, &length, error);
    g_autofree char *folder = g_path_get_dirname(list_file);
    g_auto(GStrv) names = g_strsplit(list ? list : "", "\n", -1);
    for (char **name = names; *name && **name; name++) {
        g_autofree char *file = g_build_filename(folder, *name, NULL);
        if (!read_table(file, references, error)) {
            return false;
        }
    }
    return list != NULL;
}

const char *reftable_resolve(GHashTable *references, const char *name) {
    static const char *const rules[][2] = {
        {"", ""},
        {"refs/", ""},
        {"refs/tags/", ""},
        {"refs/heads/", ""},
        {"refs/remotes/", ""},
        {"refs/remotes/", "/HEAD"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autofree char *full = g_strconcat(rules[i][0], name, rules[i][1], NULL);
        const char *value = g_hash_table_lookup(references, full);
        for (int depth = 0; value && strchr(value, '/') && depth < SYMBOLIC_DEPTH_LIMIT; depth++) {
            value = g_hash_table_lookup(references, value);
        }
        if (value) {
            return value;
        }
    }
    return NULL;
}
