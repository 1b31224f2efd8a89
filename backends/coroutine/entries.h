/* What a resume function's DWARF entry holds that LLDB's interface does not give. */
#pragma once

#include "decode/debuggee.h"
#include "dwarf/die.h"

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

/* Of the function that starts at this address; all zero where there is none. */
FunctionEntry entries_function(Entries *entries, Arena *arena, Address start);
/* The entry itself, valid until `entries_close`. */
bool entries_function_die(Entries *entries, Address start, Dwarf_Die *function);
