/* What a runtime's file gives the scan. */
#pragma once

#include "decode/stop_context.h"
#include "heap/window.h"
#include "program/code/calls.h"

typedef struct {
    StopContext *context;
    Program *program;
    const Window *window;
    FiberLayout layout;
    Address code_start; /* around the code of all modules */
    Address code_size;
    GHashTable *verdicts; /* the runtime's own cache, by an address in the code */
    GArray *found;        /* Candidate */
} Search;

typedef struct {
    Fiber *fiber;
    Address handle; /* the word that live memory must hold for it to count; or 0 */
} Candidate;

/* How a runtime saves its fibers on one processor. */
typedef struct {
    const Architecture *architecture;
    const char *layout; /* NULL for that of a `ucontext_t` */
    /* Looks at `count` words from that address. The window has WINDOW_LOOKAHEAD more, if any. */
    void (*search)(Search *search, Address address, const uint8_t *bytes, size_t count);
} Port;

typedef struct {
    const char *name;
    const char *const *symbols; /* NULL-ended; a program that uses it has one of these */
    Port ports[2];
} Runtime;

/* NULL where it is not known on the program's processor. */
static inline const Port *runtime_port(const Runtime *runtime, const Program *program) {
    for (size_t i = 0; i < G_N_ELEMENTS(runtime->ports); i++) {
        if (runtime->ports[i].architecture == program->architecture) {
            return &runtime->ports[i];
        }
    }
    return NULL;
}

static inline Address word_in(const uint8_t *bytes, size_t index) {
    Address word = 0;
    memcpy(&word, bytes + index * sizeof word, sizeof word);
    return word;
}

static inline bool may_be_code(const Search *search, Address word) {
    return word - search->code_start < search->code_size;
}

static inline bool search_calls(Program *program, Address return_address, const char *name) {
    return call_leads_to(program, return_address, program_find_symbol(program, name)) ==
           CALL_MATCHES;
}

/* A waiting one, in the context's arena, with the registers at that address. */
static inline Fiber *search_read_fiber(const Search *search, Address saved) {
    const Window *window = search->window;
    Fiber *fiber = arena_array(context_arena(search->context), Fiber, 1);
    fiber->state = FRAME_WAITING;
    fiber_read_stack(fiber, search->program, &search->layout, saved,
                     (StackBytes){window->start, window->size, window->bytes});
    return fiber;
}

/* Asks `judge` once for each address. */
static inline int search_verdict(const Search *search, Address code,
                                 int (*judge)(Program *program, Address code)) {
    int known = GPOINTER_TO_INT(g_hash_table_lookup(search->verdicts, GSIZE_TO_POINTER(code)));
    if (!known) {
        known = 1 + (program_is_code(search->program, code) ? judge(search->program, code) : 0);
        g_hash_table_insert(search->verdicts, GSIZE_TO_POINTER(code), GINT_TO_POINTER(known));
    }
    return known - 1;
}
