/* One coroutine frame in the debuggee's memory, and the logical frame that shows it. */
#pragma once

#include "coroutine/points/layout.h"
#include "program/values/value.h"

#define FRAME_KIND_COROUTINE "coroutine"
#define NOTE_MERGED "the linker has merged identical code, so this may be another function"

typedef struct {
    Address address;
    const Coroutine *coroutine;
    /* Never FRAME_RUNNING: a running frame's memory still tells of its last suspension. */
    FrameState state;
    uint32_t index;
    bool embedded;     /* word 1 is clang's `cleanup`: on a stack, or inside another frame */
    bool destroyed;    /* g++ has marked it so, with an odd index */
    bool bad_index;    /* the function has no such suspension point, or the index is unreadable */
    bool is_ambiguous; /* the frames of another function start with the same words */
} CoroutineFrame;

/* False unless word 1 is a coroutine's destroy function and word 0 its resume function or null. */
bool coroutine_frame_read(Catalog *catalog, Address address, CoroutineFrame *frame);
/* The same from `size` bytes already read there; only what lies beyond them is read again. */
bool coroutine_frame_parse(Catalog *catalog, Address address, const uint8_t *bytes, size_t size,
                           CoroutineFrame *frame);

Value coroutine_frame_promise(const CoroutineFrame *frame);

/* Marks it as inferred; with NULL, as exact. */
void logical_doubt(LogicalFrame *logical, const char *why);
/* Adds to its note a sentence on how its chain goes on, or nothing for NULL. */
void logical_add_link_note(StopContext *context, LogicalFrame *logical, const char *note);
/* What all the logical frames of a function have in common. */
LogicalFrame coroutine_logical(const Coroutine *coroutine);

/* The frame as one that is on no thread. Its `decoder_data` is the `const Coroutine *`, and its
 * `address` the frame's; `decoder` and `waits_on` are left to the caller. After the
 * first frame of a function, this reads and allocates nothing. */
LogicalFrame coroutine_frame_logical(const CoroutineFrame *frame);
