/* Where a breakpoint belongs in one file's code. Only the units that have its name are read. */
#pragma once

#include "program/dwarf/debug_info.h"

G_BEGIN_DECLS

/* `file` is a path or its last parts; a line without code stands for the next one of its function.
 * Gives the line that the first address is on. */
Position debug_info_find_line(DebugInfo *info, const char *file, uint32_t line,
                              GArray *addresses /* Address */);
/* The same for a function, inlined copies included; see `function_name_matches`. */
void debug_info_find_function(DebugInfo *info, const char *name, GArray *addresses /* Address */);

G_END_DECLS
