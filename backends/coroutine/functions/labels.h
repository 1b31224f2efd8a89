/* What a resume function's DWARF entry says of its declaration and its suspension points. */
#pragma once

#include "program/dwarf/die.h"
#include "program/program.h"

/* clang 22 gives one a position; g++ only names it after its index. */
typedef struct {
    uint32_t index;
    uint32_t line;
    uint32_t column;
} ResumeLabel;

typedef struct {
    Position declaration;
    const ResumeLabel *labels;
    uint32_t label_count;
} FunctionEntry;

FunctionEntry entry_of_function(Arena *arena, DebugInfo *info, Dwarf_Die *function);
/* Its line and column, without a file; 0 where the entry gives none. */
Position entry_declaration(Dwarf_Die *entry);
