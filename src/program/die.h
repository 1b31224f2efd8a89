/* Reading libdw's entries. Attributes are looked up through origins and specifications too. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    /* Damaged DWARF can nest without end. */
    DIE_DEPTH_LIMIT = 128,
};

/* Declares `child`, and runs the statement that follows for each child of `parent`. */
#define FOR_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child, *child##_more = dwarf_child((parent), &child) == 0 ? &child : NULL;      \
         child##_more; child##_more = dwarf_siblingof(&child, &child) == 0 ? &child : NULL)

/* Each of these gives NULL, false or `fallback` where the attribute is missing. */
const char *die_string(Dwarf_Die *die, unsigned attribute);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t fallback);
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result);

bool die_first_child(Dwarf_Die *parent, int tag, Dwarf_Die *result);
bool die_is_rust(Dwarf_Die *die);
/* A member or base that takes up room in each object. */
bool die_is_data_member(Dwarf_Die *die);

/* In bytes; 0 where unknown. */
uint64_t die_type_size(Dwarf_Die *type);
/* How many elements one DW_TAG_subrange_type counts; 0 where unknown. */
uint64_t die_subrange_length(Dwarf_Die *subrange);
