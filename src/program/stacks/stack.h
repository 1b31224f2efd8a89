/* Native stacks, unwound no further than is asked for. A stack belongs to a thread, or to a task
 * that has saved its registers. Its frames are numbered from the innermost, with a frame for each
 * inlined call and for each function that a tail call has taken off it. */
#pragma once

#include "program/stacks/frame.h"

G_BEGIN_DECLS

/* For a task that is on no thread; the pc is a return address. It lasts until the program moves. */
StackId program_add_stack(Program *program, const Registers *saved);

/* Each is false past the end of the stack. */
bool program_frame(Program *program, StackId stack, uint32_t index, Frame *frame);
bool program_native_frame(Program *program, StackId stack, uint32_t index, NativeFrame *native);

/* The canonical frame address of its outermost frame, which tells stacks apart. 0 where that lies
 * past `limit` frames, or on another stack, as beyond a signal's handler. */
Address program_stack_top(Program *program, StackId stack, uint32_t limit);
/* Whether it ends at a fiber's entry within `limit` frames. */
bool program_stack_is_fiber(Program *program, StackId id, uint32_t limit);

/* By a name that the architecture takes, or "pc" or "cfa"; for the innermost frame, by any name
 * that the target knows. False where it is lost. */
bool program_frame_register(Program *program, StackId stack, uint32_t index, const char *name,
                            uint64_t *value);
/* Whether a tail call has taken it off the stack. It then has its caller's registers, and the `cfa`
 * of the frame that took its place. */
bool frame_has_left(const Frame *frame);

G_END_DECLS
