/* Functions, inlined calls and lines of one file. Addresses are the file's; strings are interned.
 */
#pragma once

#include "config/source_map.h"
#include "model/variable.h"
#include "program/die.h"

typedef struct DebugInfo DebugInfo;

/* One level of the code at an address: an inlined call, or last the function that holds it. */
typedef struct {
    Dwarf_Die die; /* its `addr` is NULL where there are only lines, as in assembly */
    const char *function;
    Position position; /* the line itself at the innermost level, else the call's site */
    uint32_t function_line;
} CodeScope;

/* Of a line table. */
typedef struct {
    Address address;
    Position position;
    bool is_statement;
    bool ends_prologue;
} SourceRow;

/* NULL where there is no usable DWARF. The file's bytes must be writable, and like `source_map`
 * must outlive the result. A unit is read when it is first needed. */
DebugInfo *debug_info_open(Elf *elf, const SourceMap *source_map);
void debug_info_free(DebugInfo *info);

/* Every compilation unit, as Dwarf_Die. */
const GArray *debug_info_units(const DebugInfo *info);
/* Where any entry is declared; it has no column. */
Position debug_info_declaration(DebugInfo *info, Dwarf_Die *die);

Position debug_info_call_site(DebugInfo *info, Dwarf_Die *inlined);

/* The function whose code is there, whatever is inlined into it. */
bool debug_info_function(DebugInfo *info, Address pc, Dwarf_Die *function);
/* Within one function. */
void debug_info_rows(DebugInfo *info, Address start, Address end, GArray *rows /* SourceRow */);
/* Innermost first. */
void debug_info_scopes(DebugInfo *info, Address pc, GArray *scopes /* CodeScope */);
/* The parameters and variables of a scope that are visible at `pc`, outermost first. */
void debug_info_variables(const CodeScope *scope, Address pc, GArray *variables /* Dwarf_Die */);
/* Whether a statement begins exactly there. */
bool debug_info_starts_statement(DebugInfo *info, Address pc);
/* The first address past the prologue of the function around `pc`; 0 where there is none. */
Address debug_info_body(DebugInfo *info, Address pc);

/* Where a breakpoint belongs. `file` is a path or its last parts; a line without code stands for
 * the next one of its function. */
void debug_info_find_line(DebugInfo *info, const char *file, uint32_t line,
                          GArray *addresses /* Address */);
/* The same for a function, inlined copies included; see `function_name_matches`. */
void debug_info_find_function(DebugInfo *info, const char *name, GArray *addresses /* Address */);
/* Every function that has code of its own, at its declaration. */
void debug_info_functions(DebugInfo *info, GArray *places /* Place */);

/* Whether `wanted` is that name or its last parts; type arguments at its end may be left out. */
bool function_name_matches(const char *name, const char *wanted);
