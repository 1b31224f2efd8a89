/* The numbers and strings of git's binary files. */
#pragma once

#include "base/cursor.h"

enum {
    ID_BYTES = 20,
    GIT_FILE_LIMIT = 1 << 30,
};

static inline uint64_t cursor_big_endian(Cursor *cursor, size_t size) {
    const char *bytes = cursor_take(cursor, size);
    uint64_t number = 0;
    for (size_t i = 0; bytes && i < size; i++) {
        number = number << 8 | (uint8_t)bytes[i];
    }
    return number;
}

static inline uint64_t cursor_varint(Cursor *cursor) {
    uint64_t byte = cursor_big_endian(cursor, 1);
    uint64_t number = byte & 0x7f;
    while (byte & 0x80) {
        byte = cursor_big_endian(cursor, 1);
        number = (number + 1) << 7 | (byte & 0x7f);
    }
    return number;
}

/* A sorted list stores each name as the start of the one before, and `length` more bytes. */
static inline void cursor_next_name(Cursor *cursor, GString *name, uint64_t kept, uint64_t length) {
    cursor->failed |= kept > name->len;
    const char *rest = cursor_take(cursor, length);
    if (rest) {
        g_string_append_len(g_string_truncate(name, kept), rest, (gssize)length);
    }
}
