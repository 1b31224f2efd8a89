/* Saved stacks by their return addresses. The first of each shape is unwound in full, and the
 * others only far enough to tell that they are alike. */
#pragma once

#include "program/stacks/stack.h"

typedef enum {
    STACK_STALE,    /* a call in it does not lead to the next frame: it has been written over */
    STACK_DOUBTFUL, /* it cannot be followed to its end */
    STACK_SOUND,
} Soundness;

typedef struct {
    StackId sample;
    Soundness soundness;
} StackShape;

/* Memory that the caller has in hand, and that may hold the stack. */
typedef struct {
    Address start;
    size_t size;
    const uint8_t *bytes;
} StackBytes;

/* It lasts until the program moves. `top` is as that of `program_stack_top`. */
const StackShape *shape_of_stack(Program *program, const Registers *saved, StackBytes near,
                                 Address *top);
