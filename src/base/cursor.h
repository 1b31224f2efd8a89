/* Reads the numbers and strings of a binary file. Past the end it gives zeros and fails. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *at;
    const char *end;
    bool failed;
} Cursor;

static inline size_t cursor_left(const Cursor *cursor) {
    return (uintptr_t)cursor->end - (uintptr_t)cursor->at;
}

/* NULL where fewer bytes are left. */
static inline const char *cursor_take(Cursor *cursor, uint64_t count) {
    cursor->failed |= count > cursor_left(cursor);
    const char *taken = cursor->failed ? NULL : cursor->at;
    cursor->at = taken ? taken + count : cursor->end;
    return taken;
}

/* A cursor over the next bytes, which this one passes. */
static inline Cursor cursor_part(Cursor *cursor, uint64_t count) {
    const char *start = cursor_take(cursor, count);
    return (Cursor){start ? start : cursor->at, cursor->at, !start};
}

static inline uint64_t cursor_little_endian(Cursor *cursor, size_t size) {
    const char *bytes = cursor_take(cursor, size);
    uint64_t number = 0;
    for (size_t i = size; bytes && i-- > 0;) {
        number = number << 8 | (uint8_t)bytes[i];
    }
    return number;
}

static inline uint64_t cursor_leb128(Cursor *cursor) {
    uint64_t number = 0;
    for (uint64_t shift = 0, byte = 0x80; (byte & 0x80) && shift < 64; shift += 7) {
        byte = cursor_little_endian(cursor, 1);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

/* NULL where it has no end. */
static inline const char *cursor_string(Cursor *cursor) {
    size_t left = cursor_left(cursor);
    return cursor_take(cursor, (cursor->at && left ? strnlen(cursor->at, left) : 0) + 1);
}
