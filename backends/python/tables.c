#include "python/tables.h"

enum {
    BEGINS_ENTRY = 0x80,
    GOES_ON = 0x40,
    NUMBER_BITS = 6,

    /* The forms of a span. Those below the first have short columns, on the same line. */
    FORM_ONE_LINE = 10,
    FORM_NO_COLUMNS = 13,
    FORM_LONG = 14,
    FORM_NO_PLACE = 15,
};

typedef struct {
    const uint8_t *at;
    size_t left;
    bool has_failed;
} Cursor;

static uint32_t take_byte(Cursor *cursor) {
    if (cursor->left == 0) {
        cursor->has_failed = true;
        return 0;
    }
    cursor->left--;
    return *cursor->at++;
}

static uint32_t take_low_first(Cursor *cursor) {
    uint32_t number = 0;
    uint32_t byte = GOES_ON;
    for (uint32_t shift = 0; byte & GOES_ON && shift < 32; shift += NUMBER_BITS) {
        byte = take_byte(cursor);
        number |= (byte & (GOES_ON - 1)) << shift;
    }
    return number;
}

static uint32_t take_change(Cursor *cursor) {
    uint32_t number = take_low_first(cursor);
    return number & 1 ? -(number >> 1) : number >> 1;
}

static uint32_t take_high_first(Cursor *cursor) {
    uint32_t number = 0;
    for (uint32_t byte = GOES_ON; byte & GOES_ON;) {
        byte = take_byte(cursor);
        number = number << NUMBER_BITS | (byte & (GOES_ON - 1));
    }
    return number;
}

static CodeSpan take_place(Cursor *cursor, uint32_t form, uint32_t *line) {
    CodeSpan span = {0};
    if (form == FORM_NO_PLACE) {
        return span;
    }
    *line += form >= FORM_NO_COLUMNS ? take_change(cursor)
             : form >= FORM_ONE_LINE ? form - FORM_ONE_LINE
                                     : 0;
    span.line = span.end_line = *line;
    if (form == FORM_LONG) {
        span.end_line += take_low_first(cursor);
        span.column = take_low_first(cursor);
        span.end_column = take_low_first(cursor);
    } else if (form < FORM_ONE_LINE) {
        uint32_t byte = take_byte(cursor);
        span.column = form * 8 + (byte >> 4 & 7) + 1;
        span.end_column = span.column + (byte & 15);
    } else if (form != FORM_NO_COLUMNS) {
        span.column = take_byte(cursor) + 1;
        span.end_column = take_byte(cursor) + 1;
    }
    return span;
}

bool tables_read_spans(const uint8_t *table, size_t size, uint32_t first_line, GArray *spans) {
    Cursor cursor = {table, size};
    for (uint32_t line = first_line, unit = 0; cursor.left > 0;) {
        uint32_t head = take_byte(&cursor);
        CodeSpan span = take_place(&cursor, head >> 3 & 15, &line);
        if (!(head & BEGINS_ENTRY) || cursor.has_failed) {
            return false;
        }
        span.start = unit;
        span.end = unit += (head & 7) + 1;
        g_array_append_val(spans, span);
    }
    return true;
}

Handler tables_find_handler(const uint8_t *table, size_t size, uint32_t unit) {
    for (Cursor cursor = {table, size}; cursor.left > 0;) {
        uint32_t start = take_high_first(&cursor);
        uint32_t length = take_high_first(&cursor);
        uint32_t target = take_high_first(&cursor);
        uint32_t depth = take_high_first(&cursor) >> 1;
        if (!cursor.has_failed && start <= unit && unit - start < length) {
            return (Handler){true, target, depth};
        }
    }
    return (Handler){0};
}
