/* Code objects: their names, and the lines of their instructions. */
#pragma once

#include "python/objects.h"
#include "python/origins.h"
#include "python/tables.h"

enum {
    CODE_IS_FUNCTION = 0x1,
    CODE_HAS_REST = 0x4,
    CODE_HAS_KEYWORD_REST = 0x8,
    CODE_IS_GENERATOR = 0x20,
    CODE_IS_ASYNC = 0x80 | 0x100 | 0x200,
};

typedef struct {
    Address address;
    const char *name;
    const char *file;
    Origin origin;
    const char *standard_name; /* "asyncio/locks.py:Lock.acquire"; "" outside that library */
    uint32_t flags;
    uint32_t first_line;
    uint32_t variable_count;
    uint32_t stack_size;

    Address units;
    uint32_t unit_count;
    uint32_t start; /* the unit before which a frame is still being set up */
    const CodeSpan *spans;
    uint32_t span_count; /* 0 where its table is damaged */
    const uint8_t *handlers;
    size_t handlers_size;
    const SuspensionPoint *points; /* NULL where it cannot suspend */
    uint32_t point_count;
} Code;

typedef struct {
    uint8_t operation;
    uint8_t argument;
} Unit;

/* In the stop's arena; NULL where none is there. */
const Code *code_object_at(Python *python, Address address);
/* Never NULL: all is 0 outside the code. */
const CodeSpan *code_span(const Code *code, int64_t unit);
Unit code_unit(Python *python, const Code *code, int64_t unit);
Handler code_handler(const Code *code, int64_t unit);
