/* Reads the debuggee's memory in large pieces, for a pass from low addresses to high ones. */
#pragma once

#include "program/kernel/pages.h"

#include <string.h>

enum {
    WINDOW_SIZE = 256 * 1024, /* small enough to stay in the processor's cache */
    WINDOW_LOOKAHEAD = 1024,
    MEMORY_PAGE_SIZE = 4096, /* every larger one is a multiple */
};

typedef struct {
    Program *program;
    TouchedPages *touched; /* or NULL; else a piece ends before a page that is not */
    Address limit;         /* of the range being read */
    Address start;
    size_t size;
    bool reaches_end; /* no more can be read right after it */
    uint8_t bytes[WINDOW_SIZE];
} Window;

/* The bytes from `address` on: at least WINDOW_LOOKAHEAD of them, unless memory ends sooner. */
static inline const uint8_t *window_at(Window *window, Address address, size_t *size) {
    uint64_t offset = address - window->start;
    if (offset >= window->size ||
        (window->size - offset < WINDOW_LOOKAHEAD && !window->reaches_end)) {
        size_t wanted = address < window->limit ? MIN(window->limit - address, WINDOW_SIZE) : 0;
        if (window->touched) {
            wanted =
                touched_pages_next(window->touched, address, address + wanted, false) - address;
        }
        window->start = address;
        window->size = program_read(window->program, address, window->bytes, wanted);
        window->reaches_end = window->size < WINDOW_SIZE;
        offset = 0;
    }
    *size = window->size - offset;
    return window->bytes + offset;
}

/* One word from anywhere, without moving the window; 0 where it cannot be read. */
static inline Address window_peek(const Window *window, Address address) {
    Address word = 0;
    uint64_t offset = address - window->start;
    if (offset < window->size && window->size - offset >= sizeof word) {
        memcpy(&word, window->bytes + offset, sizeof word);
        return word;
    }
    return program_word(window->program, address);
}
