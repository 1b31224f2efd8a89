#include "program/die.h"

const char *die_string(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t fallback) {
    Dwarf_Attribute found;
    Dwarf_Word number;
    bool present = dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0;
    return present ? number : fallback;
}

bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result) {
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), result) != NULL;
}

bool die_first_child(Dwarf_Die *parent, int tag, Dwarf_Die *result) {
    FOR_EACH_CHILD(child, parent) {
        if (dwarf_tag(&child) == tag) {
            *result = child;
            return true;
        }
    }
    return false;
}

bool die_is_rust(Dwarf_Die *die) {
    Dwarf_Die unit;
    return dwarf_diecu(die, &unit, NULL, NULL) && dwarf_srclang(&unit) == DW_LANG_Rust;
}

uint64_t die_type_size(Dwarf_Die *type) {
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

uint64_t die_subrange_length(Dwarf_Die *subrange) {
    uint64_t last = die_number(subrange, DW_AT_upper_bound, UINT64_MAX);
    return die_number(subrange, DW_AT_count, last + 1);
}

bool die_is_data_member(Dwarf_Die *die) {
    int tag = dwarf_tag(die);
    return tag == DW_TAG_inheritance ||
           (tag == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration));
}
