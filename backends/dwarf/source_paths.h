/* Where the source files that DWARF names are today. */
#pragma once

#include "dwarf/die.h"

typedef struct SourcePaths SourcePaths;

/* Each of `source_maps` is OLD=NEW; the list must outlive the result. */
SourcePaths *source_paths_new(char *const *source_maps);
void source_paths_free(SourcePaths *paths);

/* `name` is libdw's own string for a file of that unit. The result is interned; NULL stays NULL. */
const char *source_paths_resolve(SourcePaths *paths, Dwarf_Die *unit, const char *name);
