#include "git/index.h"

#include "base/error.h"
#include "git/cursor.h"
#include "git/libgit2.h"
#include "source/text_file.h"

#include <string.h>

enum {
    SIGNATURE_INDEX = 0x44495243, /* DIRC */
    SIGNATURE_LINK = 0x6c696e6b,  /* link */
    STAT_BYTES = 40,
    FLAG_EXTENDED = 0x4000,
    PREFIXED_VERSION = 4,
    WORD_BITS = 64,
};

static void read_entries(Cursor *cursor, GPtrArray *paths) {
    cursor->failed |= cursor_big_endian(cursor, 4) != SIGNATURE_INDEX;
    uint64_t version = cursor_big_endian(cursor, 4);
    cursor->failed |= version > PREFIXED_VERSION;
    g_autoptr(GString) path = g_string_new(NULL);
    for (uint64_t count = cursor_big_endian(cursor, 4); count > 0 && !cursor->failed; count--) {
        const char *start = cursor->at;
        cursor_take(cursor, STAT_BYTES + ID_BYTES);
        cursor_take(cursor, cursor_big_endian(cursor, 2) & FLAG_EXTENDED ? 2 : 0);
        bool prefixed = version == PREFIXED_VERSION;
        uint64_t kept = prefixed ? path->len - cursor_varint(cursor) : 0;
        cursor_next_name(cursor, path, kept, strlen(cursor->at));
        cursor_take(cursor, prefixed ? 1 : 8 - (size_t)(cursor->at - start) % 8);
        g_ptr_array_add(paths, g_strdup(path->str));
    }
}

/* The bitmap is EWAH: a word that counts a run of like words and some literal ones, then those. */
static void blank_deleted(Cursor *cursor, GPtrArray *paths) {
    cursor_take(cursor, 4);
    uint64_t literals = 0;
    guint next = 0;
    for (uint64_t count = cursor_big_endian(cursor, 4); count > 0 && !cursor->failed; count--) {
        uint64_t word = cursor_big_endian(cursor, 8);
        uint64_t bits = literals ? WORD_BITS : (word >> 1 & UINT32_MAX) * WORD_BITS;
        for (uint64_t bit = 0; bit < bits && next < paths->len; bit++, next++) {
            if (word >> (literals ? bit : 0) & 1) {
                *(char *)paths->pdata[next] = '\0';
            }
        }
        literals = literals ? literals - 1 : word >> 33;
    }
}

/* A split index links to a shared one, and says which of that one's entries are deleted. */
static GPtrArray *read_index(const char *folder, const char *name, bool may_link, GError **error) {
    g_autofree char *file = g_build_filename(folder, name, NULL);
    size_t length = 0;
    g_autofree char *bytes = text_file_read(file, GIT_FILE_LIMIT, &length, error);
    if (!bytes) {
        return NULL;
    }
    Cursor cursor = {bytes, bytes + length};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    read_entries(&cursor, paths);
    while (cursor.end - cursor.at > ID_BYTES) {
        bool is_link = cursor_big_endian(&cursor, 4) == SIGNATURE_LINK;
        uint64_t size = cursor_big_endian(&cursor, 4);
        const char *data = cursor_take(&cursor, size);
        if (data && is_link && may_link && size >= ID_BYTES) {
            g_autofree char *shared_name = g_strconcat("sharedindex.", id_text(data), NULL);
            GPtrArray *shared = read_index(folder, shared_name, false, error);
            if (!shared) {
                return NULL;
            }
            blank_deleted(&(Cursor){data + ID_BYTES, data + size}, shared);
            g_ptr_array_extend_and_steal(paths, shared);
        }
    }
    if (cursor.failed) {
        fail(error, "%s is damaged, or of an unknown version", file);
        return NULL;
    }
    return g_steal_pointer(&paths);
}

GHashTable *index_read_paths(const char *git_folder, GError **error) {
    g_autoptr(GPtrArray) paths = read_index(git_folder, "index", true, error);
    GHashTable *set = paths ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
    for (guint i = 0; set && i < paths->len; i++) {
        g_hash_table_add(set, g_steal_pointer(&paths->pdata[i]));
    }
    return set;
}
