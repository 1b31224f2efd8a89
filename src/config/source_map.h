/* Where a file of the build is now. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
    char **pairs; /* --source-map: each OLD=NEW, of which the first that fits counts */
    /* Where the target's own paths begin: --sysroot, or a container's root. Else NULL. */
    const char *root;
} SourceMap;

/* Absolute, unless it is relative and leads to no file from here. */
char *source_map_on_disk(const SourceMap *map, const char *built_path);
/* The other way, for a breakpoint: the path as the debug info has it. */
char *source_map_as_built(const SourceMap *map, const char *path);

G_END_DECLS
