/* The current stop, as the session and its decoders share it on the session thread. */
#pragma once

#include "target/target.h"

typedef struct Scene Scene;
struct Source;

Scene *scene_new(Target *target, const TargetSetup *setup);
void scene_free(Scene *scene);
/* Forgets all that was read: the debuggee has moved, or was changed. */
void scene_reset(Scene *scene);
Target *scene_target(const Scene *scene);

Program *scene_program(const Scene *scene);
const Options *scene_options(const Scene *scene);
Progress *scene_progress(const Scene *scene);

/* Lives until the next reset, and as long as any page of this stop. */
Arena *scene_arena(const Scene *scene);
/* Grows with each reset, so that a cache can tell that it is stale. */
uint64_t scene_generation(const Scene *scene);

const Thread *scene_threads(Scene *scene, uint32_t *count);
/* Of a thread, or of a task that `program_add_stack` has given one. Read on demand, and kept until
 * the next reset. NULL past the end of the stack. */
const NativeFrame *scene_frame(Scene *scene, ThreadId thread, uint32_t index);
/* A file's text and tokens, kept while the file stands; NULL where it cannot be read. */
const struct Source *scene_source(Scene *scene, const char *path);

/* Whether the user asked for the rows that are usually left out. */
bool scene_detail(const Scene *scene);
void scene_set_detail(Scene *scene, bool detail);

void scene_warn(Scene *scene, const char *format, ...) G_GNUC_PRINTF(2, 3);
