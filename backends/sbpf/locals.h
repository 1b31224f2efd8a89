/* The variables of a frame. */
#pragma once

#include "dwarf/inspector.h"
#include "sbpf/level.h"

typedef struct {
    Inspector *inspector; /* serves the handles */
    Arena *copies;
} VmLocals;

VmLocals *vm_locals_new(void);
void vm_locals_free(VmLocals *locals);
/* Ends every handle: a VM is about to move. */
void vm_locals_reset(VmLocals *locals);

/* `scope` counts the frame's inlined calls from the innermost. */
void vm_locals_list(VmLocals *locals, Arena *arena, const LevelFrame *frame, uint32_t scope,
                    GArray *variables /* Variable */);
/* Reads what the innermost level's variables show, while its stub can still answer. */
void vm_locals_remember(VmLocals *locals, const GPtrArray *levels);
