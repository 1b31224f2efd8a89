/* Where the source files that DWARF names are today. */
#pragma once

#include "config/source_map.h"
#include "program/die.h"

typedef struct SourcePaths SourcePaths;

/* The map must outlive the result. */
SourcePaths *source_paths_new(const SourceMap *source_map);
void source_paths_free(SourcePaths *paths);

/* `name` is libdw's own string for a file of that unit. The result is interned; NULL stays NULL. */
const char *source_paths_resolve(SourcePaths *paths, Dwarf_Die *unit, const char *name);
