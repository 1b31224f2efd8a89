/* Which frames are machinery, and how they fold. */
#pragma once

#include "config/options.h"
#include "decode/project.h"
#include "program/program.h"

/* The rules that hold in every language: start-up code, the runtime, and all that lives outside the
 * user's project. Either name may be NULL, and so may `program`. */
bool is_outside_project(Project *project, const char *function, const char *file);
bool is_library_frame(Project *project, Program *program, const NativeFrame *frame);

/* The user's globs have the last word. */
bool is_folded(const Options *options, const char *function, const char *file, bool by_default);
void apply_fold_patterns(LogicalFrame *frame, const Options *options);

/* One folded frame that hides a copy of these. */
LogicalFrame fold_frames(Arena *arena, const LogicalFrame *frames, uint32_t count);
/* Replaces each run of machinery in an array of LogicalFrame by its folded frame. */
void fold_machinery(Arena *arena, GArray *frames);
