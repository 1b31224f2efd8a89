/* One file's DWARF, and the index of its units. A unit is walked once, when it is first needed.
 * Addresses are the file's, and strings are interned. */
#pragma once

#include "base/arena.h"
#include "base/progress.h"
#include "config/source_map.h"
#include "program/dwarf/die.h"

G_BEGIN_DECLS

typedef struct DebugInfo DebugInfo;

typedef struct {
    const SourceMap *source_map;
    Progress *progress;
    /* The type of that qualified name in any module: this file may only declare it. */
    const struct Type *(*find_type)(void *payload, const char *name);
    void *payload;
} DebugInfoSetup;

/* Only the files of this folder look inside. */
struct DebugInfo {
    DebugInfoSetup setup;
    Arena *arena;
    struct SplitUnits *split_units;
    GPtrArray *units;    /* the compilation units */
    GArray *unit_ranges; /* by address */
    GHashTable *by_cu;   /* these, and any other unit that an entry has led to */
    GHashTable *names;   /* a bare name -> its types and global variables */
    guint searched;      /* how many of `units` are surely in `names` */

    GHashTable *paths;   /* by the address of libdw's string */
    GHashTable *scopes;  /* by pc */
    GHashTable *types;   /* by the address of their entry */
    GHashTable *vtables; /* Rust's, by address -> Type */
};

/* The file's bytes must be writable. `dwarf` and `path` must outlive the result, which is NULL
 * where there is no unit. */
DebugInfo *debug_info_open(Dwarf *dwarf, const char *path, const DebugInfoSetup *setup);
void debug_info_free(DebugInfo *info);

/* The root of a compilation unit's entries. False past the last, or once cancelled. */
bool units_root(DebugInfo *info, guint index, Dwarf_Die *root);
bool units_root_at(DebugInfo *info, Address pc, Dwarf_Die *root);
/* The function whose code is there, whatever is inlined into it. */
bool units_function_at(DebugInfo *info, Address pc, Dwarf_Die *function);
/* Appends those of a unit that have code. */
void units_functions(DebugInfo *info, Dwarf_Die *root, GArray *functions /* Dwarf_Die */);

/* "core::option::Option<u64>". A function qualifies only the functions inside it. */
const char *units_qualified_name(DebugInfo *info, Dwarf_Die *die);

#define UNITS_VTABLE "{vtable}" /* the name under which every Rust vtable is listed */
typedef bool DieTest(void *payload, Dwarf_Die *die);
/* Offers each definition of a type or a global variable with that bare name, until one is accepted.
 * With `only`, which is any entry, no unit but its own is walked for them. */
bool units_find(DebugInfo *info, const char *name, Dwarf_Die *only, DieTest *accepts, void *payload,
                Dwarf_Die *found);
/* What follows the last "::" outside brackets. */
const char *name_last_component(const char *name);
/* "Mutex::lock" for "Mutex<T>::lock". The caller frees it. */
char *name_without_arguments(const char *name);

G_END_DECLS
