/* The variables of a frame. */
#pragma once

#include "dwarf/inspector.h"
#include "sbpf/level.h"

typedef struct Locals Locals;

Locals *locals_new(void);
void locals_free(Locals *locals);
/* Ends every handle: a VM is about to move. */
void locals_reset(Locals *locals);

/* `scope` counts the frame's inlined calls from the innermost. */
void locals_list(Locals *locals, Arena *arena, const LevelFrame *frame, uint32_t scope,
                 GArray *variables /* Variable */);
void locals_children(Locals *locals, Arena *arena, uint64_t handle, uint32_t first, uint32_t count,
                     GArray *variables /* Variable */);
/* Reads what the innermost level's variables show, while its stub can still answer. */
void locals_remember(Locals *locals, const GPtrArray *levels);
