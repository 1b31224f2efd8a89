/* One file's DWARF, and the index of its units. A unit is walked once, when it is first needed.
 * Addresses are the file's, and strings are interned. */
#pragma once

#include "base/arena.h"
#include "base/progress.h"
#include "config/source_map.h"
#include "program/dwarf/entry_walk.h"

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
    struct DwarfFile *file;
    GPtrArray *units;    /* the compilation units */
    GArray *unit_ranges; /* by address */
    GHashTable *by_cu;   /* these, and any other unit that an entry has led to */
    GHashTable *names;   /* of the units that have been walked: entries, by the hash of a name */
    GBytes *index;       /* of all units; NULL until a name is sought beyond those */

    GHashTable *paths;   /* by the address of libdw's string */
    GHashTable *scopes;  /* by pc */
    GHashTable *types;   /* by the address of their entry */
    GHashTable *vtables; /* Rust's, by address -> Type */
};

/* Takes `elf`, which was read from `path` and describes the code of `module_path`. Those must
 * outlive the result, which is NULL where there is no unit. */
DebugInfo *debug_info_open(Elf *elf, const char *path, const char *module_path,
                           const DebugInfoSetup *setup);
void debug_info_free(DebugInfo *info);
/* That of .debug_frame, or NULL. `info` may be NULL. */
Dwarf_CFI *debug_info_unwind_table(DebugInfo *info);

/* The root of a compilation unit's entries. False past the last, or once cancelled. */
bool units_root(DebugInfo *info, guint index, Dwarf_Die *root);
/* The same without opening a split unit: enough for its line table. */
bool units_skeleton(DebugInfo *info, guint index, Dwarf_Die *root);
/* The next unit from `index` on that may have that name; `index` is moved past it. */
bool units_next_with(DebugInfo *info, EntryName name, guint *index, Dwarf_Die *root);
bool units_root_at(DebugInfo *info, Address pc, Dwarf_Die *root);
/* The function whose code is there, whatever is inlined into it. */
bool units_function_at(DebugInfo *info, Address pc, Dwarf_Die *function);
/* Appends those of a unit that have code. */
void units_functions(DebugInfo *info, Dwarf_Die *root, GArray *functions /* Dwarf_Die */);

/* "core::option::Option<u64>". A function qualifies only the functions inside it. */
const char *units_qualified_name(DebugInfo *info, Dwarf_Die *die);

typedef bool DieTest(void *payload, Dwarf_Die *die);
/* Offers each definition of a type or a global variable with that bare name, until one is accepted.
 * With `only`, which is any entry, no unit but its own is walked for them. */
bool units_find(DebugInfo *info, const char *text, Dwarf_Die *only, DieTest *accepts, void *payload,
                Dwarf_Die *found);
/* Fills an empty array with those of that NAME_OF_FUNCTION, with code or without. */
void units_find_functions(DebugInfo *info, const char *word, GArray *functions /* Dwarf_Die */);
/* What follows the last "::" outside brackets. */
const char *name_last_component(const char *name);
/* "Mutex::lock" for "Mutex<T>::lock". The caller frees it. */
char *name_without_arguments(const char *name);

G_END_DECLS
