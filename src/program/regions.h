/* The map of memory, where a target has no proper one. Each function appends Region. */
#pragma once

#include "program/program.h"

G_BEGIN_DECLS

/* From the text of /proc/PID/maps. */
void regions_parse(const char *maps, Arena *arena, GArray *regions);
/* The modules' variables, and the runs of readable pages to which those and the roots lead,
 * directly or not. Any page outside a module is taken to be writable. */
void regions_discover(Program *program, const GArray *roots /* Address */, GArray *regions);
/* Names the first thread's stack as the kernel does, where the C library tells which it is. */
void regions_name_stack(Program *program, GArray *regions);

G_END_DECLS
