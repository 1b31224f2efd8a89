/* Cuts the debuggee's writable memory into blocks, and leaves out what glibc's malloc has free.
 * A freed block that was merged with its neighbour keeps its bytes and even its header, so only a
 * walk from the start of each heap can tell. It needs no debug info for the C library. */
#pragma once

#include "decode/stop_context.h"
#include "heap/window.h"

typedef enum {
    BLOCK_ALLOCATED, /* by glibc's malloc */
    BLOCK_STACK,     /* the part of a thread's stack that is in use */
    BLOCK_UNKNOWN,   /* static data, or another allocator's */
    /* These come only from heap.h. */
    BLOCK_CLASSED, /* another allocator has handed it out, rounded up to a class of sizes */
    BLOCK_FREE,
} BlockKind;

typedef struct {
    BlockKind kind;
    Address start;
    Address end;
} Block;

typedef void BlockVisitor(void *payload, Window *window, const Block *block);

/* In order of address. `touched` may be NULL; it pays where most memory is stacks. False if it was
 * cancelled. */
bool blocks_visit(StopContext *context, TouchedPages *touched, BlockVisitor *visit, void *payload);

/* Whether malloc could have made it for a frame of `size` bytes and up to `extra` more. */
bool is_malloc_header_for(Address word, uint64_t size, uint64_t extra);
bool block_fits(const Block *block, uint64_t size, uint64_t extra);
