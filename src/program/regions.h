/* The map of memory, where a target has no proper one. Each function appends Region. */
#pragma once

#include "program/program.h"

G_BEGIN_DECLS

/* Whether tasks are sought in a mapping of that size. A larger file holds data, not a module's
 * variables; anything else that is larger is held in reserve, as a sanitizer's shadow is. */
static inline bool region_is_searched(uint64_t size, bool is_file) {
    return size <= (is_file ? UINT64_C(256) << 20 : UINT64_C(256) << 30);
}

/* From the text of /proc/PID/maps. */
void regions_parse(const char *maps, Arena *arena, GArray *regions);
/* The modules' variables, and the runs of readable pages to which those and the roots lead,
 * directly or not. Any page outside a module is taken to be writable. */
void regions_discover(Program *program, const GArray *roots /* Address */, GArray *regions);
/* Names the first thread's stack as the kernel does, where the C library tells which it is. */
void regions_name_stack(Program *program, GArray *regions);

G_END_DECLS
