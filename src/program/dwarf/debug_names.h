/* The names that LLVM lists for each unit in .debug_names, which libdw does not read. gdb's tables
 * there and in .gdb_index are passed over: they lack local types, and may lack inlined calls. */
#pragma once

#include "program/dwarf/entry_walk.h"
#include "program/files/elf_file.h"

typedef struct DebugNames DebugNames;

DebugNames *debug_names_read(Elf *elf);
void debug_names_free(DebugNames *names);
/* Gives the walk each name of that unit, with no entry. False where the unit has no sound list, and
 * must be walked after all. Any thread may call it. */
bool debug_names_visit(const DebugNames *names, Dwarf_Die *root, const EntryWalk *walk);
