/* Which frames are machinery, and how they fold. */
#pragma once

#include "base/arena.h"
#include "model/frame.h"

/* The rules that hold in every language: system libraries, their headers, and start-up code. */
bool is_common_machinery(const NativeFrame *frame);

/* One folded frame that hides a copy of these. */
LogicalFrame fold_frames(Arena *arena, const LogicalFrame *frames, uint32_t count);
/* Replaces each run of machinery in an array of LogicalFrame by its folded frame. */
void fold_machinery(Arena *arena, GArray *frames);
