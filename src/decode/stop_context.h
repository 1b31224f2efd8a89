/* The current stop, as the session and its decoders share it on the session thread. */
#pragma once

#include "decode/fiber.h"
#include "decode/project.h"
#include "target/target.h"

typedef struct StopContext StopContext;
struct Source;

StopContext *context_new(Target *target, const TargetSetup *setup);
void context_free(StopContext *context);
/* Forgets all that was read: the debuggee has moved, or was changed. */
void context_reset(StopContext *context);
Target *context_target(const StopContext *context);

Program *context_program(const StopContext *context);
Project *context_project(StopContext *context);
/* Whether code is machinery by the common rules and the user's. Either name may be NULL. */
bool context_folds(StopContext *context, const char *function, const char *file);
const Options *context_options(const StopContext *context);
Progress *context_progress(const StopContext *context);

/* Lives until the next reset, and as long as any page of this stop. */
Arena *context_arena(const StopContext *context);
/* Grows with each reset, so that a cache can tell that it is stale. */
uint64_t context_generation(const StopContext *context);

const Thread *context_threads(StopContext *context, uint32_t *count);
/* Of a thread, or of a task that `program_add_stack` has given one. Read on demand, and kept until
 * the next reset. NULL past the end of the stack. */
const NativeFrame *context_frame(StopContext *context, ThreadId thread, uint32_t index);
/* The threads, and the fibers that have been found at this stop. */
FiberSet *context_fibers(StopContext *context);
/* Makes a fiber's frame look as it would on a thread, with the id of the fiber's stack for that. */
void context_enter_fiber(StopContext *context, StackRef *stack, LogicalFrame *frame);
/* A file's text and tokens, kept while the file stands; NULL where it cannot be read. */
const struct Source *context_source(StopContext *context, const char *path);

/* Whether the user asked for the rows that are usually left out. */
bool context_detail(const StopContext *context);
void context_set_detail(StopContext *context, bool detail);

void context_warn(StopContext *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
