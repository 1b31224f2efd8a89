/* Fibers: tasks that have a stack of their own, and keep their registers in memory while parked. */
#pragma once

#include "model/stop.h"
#include "program/stacks/shapes.h"

enum {
    FIBER_LAYOUT_LIMIT = 64,
};

/* Which register each saved word is. */
typedef struct {
    int8_t registers[FIBER_LAYOUT_LIMIT];
    uint32_t count;
} FiberLayout;

typedef struct Fiber {
    Address address; /* what the user knows it by */
    FrameState state;
    bool is_vouched;   /* its runtime lists it, however its stack looks */
    bool is_wanted;    /* even if all its frames are a library's */
    const char *doubt; /* why it may not be parked there after all; or NULL */
    Registers saved;
    const StackShape *shape; /* NULL where it has no frame, or runs */
    Address top;             /* of its stack, or 0 */
    StackId stack;           /* its thread, where it runs; else 0 until it is asked for */

    Address entry; /* where known: the function that it starts in, and what that is given */
    Address argument;
    const char *entry_name; /* the source's name for that; or NULL */
    const char *name;
    Position spawned_at;
} Fiber;

/* Those of one stop. */
typedef struct {
    Program *program;
    Arena *arena;
    GPtrArray *all; /* Fiber */
    GHashTable *by_address;
    GHashTable *by_top; /* with those that run */
    bool is_scanned;
} FiberSet;

/* Names of registers, `sp` and `pc`, or `-` for a word to skip. Without `sp`, the words were pushed
 * onto the fiber's stack. Without `pc`, that is on top of the stack. Gives NULL or the fault. */
const char *fiber_layout_parse(FiberLayout *layout, const Architecture *architecture,
                               const char *text);
/* Fills in the registers from that address, and the shape and top from those. */
void fiber_read_stack(Fiber *fiber, Program *program, const FiberLayout *layout, Address address,
                      StackBytes near);
static inline Address fiber_sp(const Program *program, const Fiber *fiber) {
    return program_untag(program, fiber->saved.values[program->architecture->stack_pointer]);
}
/* That of a stack whose entry is about to run with this stack pointer. */
static inline Address fiber_top_at_entry(const Program *program, Address sp) {
    return program_untag(program, program->architecture->link_register ? sp : sp + sizeof(Address));
}
/* 0 where it has not started. */
StackId fiber_stack(Program *program, Fiber *fiber);

FiberSet *fiber_set_new(Program *program, Arena *arena, const Thread *threads, uint32_t count);
void fiber_set_free(FiberSet *set);
/* Takes one from the set's arena. Gives the one that already has its stack, if there is such. */
Fiber *fiber_set_add(FiberSet *set, Fiber *fiber);
/* The one whose stack a frame lies in; or NULL. */
Fiber *fiber_set_owner(const FiberSet *set, const LogicalFrame *frame);
/* Makes a running frame into one of that fiber. With 0, its address will tell which. */
void fiber_park_frame(LogicalFrame *frame, Address fiber);
