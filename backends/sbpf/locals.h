/* The variables of a frame. */
#pragma once

#include "dwarf/inspector.h"
#include "sbpf/level.h"

typedef struct VmLocals VmLocals;

VmLocals *vm_locals_new(void);
void vm_locals_free(VmLocals *locals);
/* Ends every handle: a VM is about to move. */
void vm_locals_reset(VmLocals *locals);

/* `scope` counts the frame's inlined calls from the innermost. */
void vm_locals_list(VmLocals *locals, Arena *arena, const LevelFrame *frame, uint32_t scope,
                    GArray *variables /* Variable */);
void vm_locals_children(VmLocals *locals, Arena *arena, uint64_t handle, uint32_t first,
                        uint32_t count, GArray *variables /* Variable */);
/* Reads what the innermost level's variables show, while its stub can still answer. */
void vm_locals_remember(VmLocals *locals, const GPtrArray *levels);
