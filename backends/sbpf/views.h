/* A frame as the panes show it. Results go into the arena, or append to the array. */
#pragma once

#include "sbpf/level.h"

NativeFrame view_native_frame(const GPtrArray *levels, Arena *arena, const LevelFrame *frame,
                              uint32_t index);
bool view_registers(Arena *arena, const LevelFrame *frame, GArray *registers /* NamedValue */,
                    GError **error);
bool view_disassembly(Arena *arena, const LevelFrame *frame, GArray *instructions /* Instruction */,
                      GError **error);
/* The user's own files and functions in that program. */
void view_places(const Executable *executable, GArray *places /* Place */);
