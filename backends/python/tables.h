/* The two packed tables of a code object. Places in its bytecode are counted in units. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Instructions that come from one piece of the source. Unknown parts are 0. */
typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t line;
    uint32_t end_line;
    uint32_t column; /* in bytes, from 1 */
    uint32_t end_column;
} CodeSpan;

/* Appends them in order, without gaps. False where the table is malformed. */
bool tables_read_spans(const uint8_t *table, size_t size, uint32_t first_line,
                       GArray *spans /* CodeSpan */);

typedef struct {
    bool exists;
    uint32_t target;
    uint32_t depth; /* of the frame's stack, which the handler keeps */
} Handler;

/* Where an exception at that place goes. */
Handler tables_find_handler(const uint8_t *table, size_t size, uint32_t unit);
