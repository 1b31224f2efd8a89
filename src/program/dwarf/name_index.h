/* Which units of a file have a name. It is built on every core, and kept in the cache. */
#pragma once

#include "program/dwarf/dwarf_file.h"
#include "program/dwarf/entry_walk.h"

typedef GBytes NameIndex;

/* NULL once cancelled. */
NameIndex *name_index_open(DwarfFile *file, Progress *progress);
/* Of a unit by its place among the file's roots. It holds only hashes, so true can be wrong. A
 * function counts also where it is only inlined. */
bool name_index_may_have(NameIndex *index, guint unit, uint32_t hash);
