/* Names of functions and types with their namespaces. Every result is interned: it lives for ever.
 */
#pragma once

#include "program/die.h"

#include <glib.h>

/* Remembers what encloses each entry, which DWARF does not say. It may serve several files, and
 * must not outlive any of them. */
typedef struct DieNames DieNames;

DieNames *die_names_new(void);
void die_names_free(DieNames *names);

/* "core::option::Option<u64>"; NULL for an entry without a name. */
const char *die_qualified_name(DieNames *names, Dwarf_Die *die);
/* As a declaration would spell it: "const u8 *", "[u16; 3]". NULL stands for void. */
const char *die_type_name(DieNames *names, Dwarf_Die *type);
/* Of a function or an inlined call: its symbol demangled, or else its bare name; or NULL. */
const char *die_function_name(Dwarf_Die *function);
