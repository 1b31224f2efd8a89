/* One native frame, with all that is needed to read its variables. */
#pragma once

#include "program/program.h"

G_BEGIN_DECLS

/* A thread's id, or one that `program_add_stack` gave. */
typedef ThreadId StackId;

/* The general ones, by DWARF's numbers. */
typedef struct {
    Address pc;
    uint64_t values[GENERAL_REGISTER_LIMIT];
    uint32_t known; /* a bit for each of `values` */
    uint32_t live;  /* a bit for each that is still in the thread, and is read from there */
} Registers;

typedef struct Frame {
    Program *program;
    const Module *module; /* NULL outside every one */
    Registers registers;
    Address site;   /* the instruction that it stands at: a caller's is inside its call */
    Address cfa;    /* 0 where it is unknown */
    uint32_t scope; /* among those at `site`, from the innermost */

    StackId stack;   /* 0 where it is in none */
    uint32_t index;  /* in that */
    ThreadId thread; /* 0 where no thread has its registers */
    bool is_innermost;
    const char *error; /* why none of its variables has a value */

    /* Some compilers for SBPF count a variable's offset from elsewhere than the frame pointer. */
    uint64_t slot_shift;
    const char *slot_error; /* why that distance is unknown */
} Frame;

/* Each is false where the register is lost. */
bool frame_register(const Frame *frame, uint64_t number, uint64_t *value);
/* A floating-point register too. */
bool frame_register_bytes(const Frame *frame, uint64_t number, void *buffer, size_t size);
/* NULL without debug info. */
const Scope *frame_scope(const Frame *frame);
/* The function that it is, or is inlined into. False without debug info. */
bool frame_function(const Frame *frame, Dwarf_Die *function);

G_END_DECLS
