/* The variables of frames, and global ones. Errors and copies go into the arena. */
#pragma once

#include "program/stacks/stack.h"
#include "program/values/value.h"

G_BEGIN_DECLS

/* One of the entries that `debug_info_variables` gives for that frame. */
Value frame_value_of(const Frame *frame, Arena *arena, Dwarf_Die *variable);
/* Parameters first, and an outer block's before an inner one's. The compiler's own count too. */
void frame_variables(const Frame *frame, Arena *arena, GArray *variables /* NamedValue */);
/* The one that the name means there. */
Value frame_variable(const Frame *frame, Arena *arena, const char *name);
/* The one that is nearest to the frame's function: in its namespaces, and its own unit first. */
Value frame_global(const Frame *frame, Arena *arena, const char *name);

Value program_frame_variable(Program *program, Arena *arena, StackId stack, uint32_t index,
                             const char *name);
/* The type of a variable anywhere in the function at that address, or NULL. Needs no frame. */
const Type *program_local_type(Program *program, Address function, const char *name);

G_END_DECLS
