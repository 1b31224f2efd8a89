/* A VM's frames, as far as their variables need them. */
#pragma once

#include "program/stacks/frame.h"
#include "sbpf/level.h"

/* `scope` counts the entered inlined calls from the innermost; too large a one means the last. */
Frame vm_locals_frame(const LevelFrame *place, uint32_t scope);
/* Reads what the innermost level's variables show, while its stub can still answer. */
void vm_locals_remember(const GPtrArray *levels);
