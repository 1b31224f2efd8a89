/* Merges the decoders' claims into one thread's logical stack, only as far as it is asked. */
#pragma once

#include "decode/decoder.h"

/* `decoders` is NULL-ended, and borrowed. A walk ends with its context's stop. */
Walk *walk_new(StopContext *context, Decoder *const *decoders, ThreadId thread);
void walk_free(Walk *walk);

/* An array of LogicalFrame with at least `count` in it, unless the stack ends before or the
 * context's progress is cancelled. It moves when it grows. */
const GArray *walk_frames(Walk *walk, uint32_t count);
/* Whether that array holds the whole stack. */
bool walk_is_complete(const Walk *walk);

/* A new array of LogicalFrame: all of that stack and none of its awaiters, unfolded. */
GArray *walk_one_stack(StopContext *context, Decoder *const *decoders, StackId stack);
/* As the decoders' `describe_fiber`. */
Fiber *fiber_awaiter(Decoder *const *decoders, Fiber *fiber, const char **doubt);
/* Says so on an awaiter's innermost frame, unless `doubt` is NULL. */
void link_is_inferred(LogicalFrame *frame, const char *doubt);
