/* One pass over the entries of a unit that can be asked for by name. */
#pragma once

#include "program/dwarf/die.h"

#define NO_ENCLOSURE UINT32_MAX
#define VTABLE_NAME "{vtable}" /* under which every Rust vtable is listed */

typedef enum {
    NAME_OF_DEFINITION, /* a type's or a global variable's, without its namespaces */
    /* A function's, without type arguments either. One that rustc made up, such as a closure's,
     * gives way to that of the function which it is written in. */
    NAME_OF_FUNCTION,
} NameKind;

typedef struct {
    NameKind kind;
    const char *start; /* NULL for a function that has none */
    size_t length;
} EntryName;

/* An entry whose name qualifies those inside it. DWARF has no link to an entry's parent. */
typedef struct {
    char *start;
    uint32_t size;
    uint32_t parent;
} Enclosure;

typedef struct {
    void (*visit)(void *payload, Dwarf_Die *entry, EntryName name);
    void (*import)(void *payload, Dwarf_Die *root);
    void *payload;
    GArray *enclosures; /* gains them in order of place; may be NULL */
    bool visits_inlined_calls;
} EntryWalk;

void entry_walk(const EntryWalk *walk, Dwarf_Die *root);
/* So it is after link-time optimisation or dwz. Elsewhere each inlined function has an entry in the
 * unit, and the calls, which are most of its bytes, need not be read for their names. */
bool unit_inlines_from_others(Dwarf_Die *root);

/* Of an entry whose own name is `text`. */
EntryName entry_name(NameKind kind, const char *text);
/* Never 0. It is stored in the cache. */
uint32_t entry_name_hash(EntryName name);
