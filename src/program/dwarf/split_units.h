/* Leads libdw to the units that -gsplit-dwarf and Rust's `split-debuginfo` keep out of the program:
 * in a .dwo file each, or together in a .dwp. Before elfutils 0.191 it knows no .dwp, and no
 * version knows where a build has moved. */
#pragma once

#include "config/source_map.h"
#include "program/dwarf/die.h"

typedef struct SplitUnits SplitUnits;

/* Before any unit of that DWARF is read. `path` is the module's file, and must outlive the result.
 */
SplitUnits *split_units_new(Dwarf *dwarf, const char *path, const SourceMap *source_map);
void split_units_free(SplitUnits *units);
bool split_units_are_packed(const SplitUnits *units);
/* The root of the unit's entries: `root` itself unless it is a skeleton whose rest is found. */
Dwarf_Die split_units_resolve(SplitUnits *units, Dwarf_Die *root);
