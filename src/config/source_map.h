/* --source-map: where a file of the build is now. Of the OLD=NEW pairs, the first that fits counts.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Absolute, unless it is relative and leads to no file from here. */
char *source_map_on_disk(char *const *maps, const char *built_path);
/* The other way, for a breakpoint: the path as the debug info has it. */
char *source_map_as_built(char *const *maps, const char *path);

G_END_DECLS
