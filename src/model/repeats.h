/* Runs of frames that repeat, as in a stack overflow. Only the screen and text reports fold them.
 */
#pragma once

#include "model/frame.h"

/* The `period` frames at the start stand `times` in a row, the first time included. */
typedef struct {
    uint32_t period;
    uint32_t times;
} Repeat;

/* The longest run that begins at the first frame; `times` is 0 where none is worth folding. */
Repeat repeat_of_native(const NativeFrame *frames, size_t count);
Repeat repeat_of_logical(const LogicalFrame *frames, size_t count);

/* Whether two frames read the same, whatever their addresses. */
bool logical_frames_alike(const LogicalFrame *a, const LogicalFrame *b);
