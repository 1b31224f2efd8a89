/* What a resume function's DWARF entry holds that LLDB's interface does not give. */
#pragma once

#include "decode/debuggee.h"
#include "program/die.h"

typedef struct Entries Entries;

/* clang 22 gives one a position; g++ only names it after its index. */
typedef struct {
    uint32_t index;
    uint32_t line;
    uint32_t column;
} ResumeLabel;

typedef struct {
    Position declaration; /* its file is as the compiler wrote it, before any --source-map */
    const ResumeLabel *labels;
    uint32_t label_count;
} FunctionEntry;

/* NULL where the module has no DWARF. */
Entries *entries_open(const Module *module);
/* NULL is allowed. */
void entries_close(Entries *entries);

/* Of the function that starts at this address; valid until `entries_close`. */
bool entries_find(Entries *entries, Address start, Dwarf_Die *function);

FunctionEntry entry_of_function(Arena *arena, Dwarf_Die *function);
/* Its line and column, without a file; 0 where the entry gives none. */
Position entry_declaration(Dwarf_Die *entry);
