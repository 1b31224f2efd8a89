/* From a frame to its caller. */
#pragma once

#include "program/stacks/frame.h"

G_BEGIN_DECLS

typedef enum {
    UNWOUND_BY_TABLE,
    UNWOUND_BY_GUESS, /* by the frame pointer, or the top of the stack */
    UNWOUND_TO_END,
    UNWOUND_TO_FIBER_ENTRY,
    UNWOUND_IN_VAIN,
} Unwound;

/* How most frames unwind, in offsets that lead to the canonical frame address and from it. */
typedef struct {
    bool is_known;
    bool from_sp; /* else from the frame pointer */
    int32_t cfa_offset;
    int32_t saved_pc;
    int32_t saved_fp; /* 0 where the register is untouched */
} PlainUnwinding;

PlainUnwinding frame_plain_unwinding(const Frame *frame);

/* With `is_caller`, the pc is a return address, as in the registers that a fiber has saved. */
Frame frame_new(Program *program, const Registers *registers, bool is_caller);
bool frame_is_signal_return(const Frame *frame);
/* Also fills in the frame's `cfa`. */
Unwound frame_unwind(Frame *frame, Frame *caller);

G_END_DECLS
