/* The lines, inlined calls and variables of one file's code. */
#pragma once

#include "model/variable.h"
#include "program/dwarf/units.h"

G_BEGIN_DECLS

/* One level of the code at an address: an inlined call, or last the function that holds it. */
typedef struct {
    Dwarf_Die die;        /* its `addr` is NULL where there are only lines, as in assembly */
    const char *function; /* with namespaces, without return type or parameters */
    Position position;    /* the line itself at the innermost level, else the call's site */
    uint32_t function_line;
} Scope;

/* Of a line table. Several may begin at one address, and all but the last are then empty. */
typedef struct {
    Address start;
    Address end;
    Position position;
    bool is_statement;
    bool ends_prologue;
} LineRow;

/* Of a function or an inlined call. */
const char *debug_info_function_name(DebugInfo *info, Dwarf_Die *function);
/* Where any entry is declared; it has no column. */
Position debug_info_declaration(DebugInfo *info, Dwarf_Die *die);
Position debug_info_call_site(DebugInfo *info, Dwarf_Die *inlined);

/* Where a file that the unit names is today. `name` must be libdw's own string. */
const char *debug_info_path(DebugInfo *info, Dwarf_Die *unit, const char *name);
/* Its `end` is left 0. */
LineRow debug_info_row(DebugInfo *info, Dwarf_Die *unit, Dwarf_Line *line);
/* The file that was compiled into the unit around `pc`; or NULL. */
const char *debug_info_unit_file(DebugInfo *info, Address pc);

/* Whether a unit has that code, and a table of lines that cannot be read. `info` may be NULL. */
bool debug_info_lacks_lines(DebugInfo *info, Address pc);
/* Within one function. */
void debug_info_rows(DebugInfo *info, Address start, Address end, GArray *rows /* LineRow */);
/* Innermost first. They last as long as `info`, which may be NULL. */
const Scope *debug_info_scopes(DebugInfo *info, Address pc, uint32_t *count);
/* The parameters and variables of a scope that are visible at `pc`, outermost first. */
void debug_info_variables(const Scope *scope, Address pc, GArray *variables /* Dwarf_Die */);
/* Whether a statement begins exactly there. */
bool debug_info_starts_statement(DebugInfo *info, Address pc);
/* The first address past the prologue of the function around `pc`; 0 where there is none. */
Address debug_info_body(DebugInfo *info, Address pc);

/* Each source file, and each function that has code, but for the files of the system's libraries.
 */
void debug_info_places(DebugInfo *info, GArray *places /* Place */);

G_END_DECLS
