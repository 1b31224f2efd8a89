/* Reading libdw's entries. Attributes are looked up through origins and specifications too. */
#pragma once

#include "model/frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

G_BEGIN_DECLS

enum {
    /* Damaged DWARF can nest without end. */
    DIE_DEPTH_LIMIT = 128,
};

/* Declares `child`, and runs the statement that follows for each child of `parent`. */
#define FOR_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child, *child##_more = dwarf_child((parent), &child) == 0 ? &child : NULL;      \
         child##_more; child##_more = dwarf_siblingof(&child, &child) == 0 ? &child : NULL)

/* The same for each range of its code. */
#define FOR_EACH_RANGE(die, start, end)                                                            \
    for (Dwarf_Addr base_, start, end, next_ = 0;                                                  \
         (ptrdiff_t)(next_ = (Dwarf_Addr)dwarf_ranges(die, (ptrdiff_t)next_, &base_, &start,       \
                                                      &end)) > 0;)

/* Each of these gives NULL, false or `fallback` where the attribute is missing. */
const char *die_string(Dwarf_Die *die, unsigned attribute);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t fallback);
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result);
const char *die_linkage_name(Dwarf_Die *die);

bool die_first_child(Dwarf_Die *parent, int tag, Dwarf_Die *result);
bool die_name_begins(Dwarf_Die *die, const char *prefix);
/* Whether a variable has one fixed address. */
bool die_is_static(Dwarf_Die *entry);
bool die_is_rust(Dwarf_Die *die);
bool die_is_class(Dwarf_Die *die);
/* The entry that it is a copy or a definition of; else itself. */
Dwarf_Die die_origin(Dwarf_Die die);

/* Where a function or an inlined call begins, in its file; 0 where it has no code. */
Address die_entry(Dwarf_Die *die);
/* The address that one operation of that attribute names; 0 where it names none. */
Address die_operand_address(Dwarf_Attribute *attribute, const Dwarf_Op *operation);

G_END_DECLS
