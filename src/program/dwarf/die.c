#include "program/dwarf/die.h"

#include <string.h>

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

const char *die_linkage_name(Dwarf_Die *die) {
    const char *name = die_string(die, DW_AT_linkage_name);
    return name ? name : die_string(die, DW_AT_MIPS_linkage_name);
}

bool die_name_begins(Dwarf_Die *die, const char *prefix) {
    const char *name = dwarf_diename(die);
    return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

bool die_is_class(Dwarf_Die *die) {
    int tag = dwarf_tag(die);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

Dwarf_Die die_origin(Dwarf_Die die) {
    Dwarf_Attribute link;
    for (int i = 0; i < DIE_DEPTH_LIMIT && (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                                            dwarf_attr(&die, DW_AT_specification, &link));
         i++) {
        Dwarf_Die origin;
        die = dwarf_formref_die(&link, &origin) ? origin : die;
    }
    return die;
}

Address die_entry(Dwarf_Die *die) {
    Dwarf_Addr base, start, end;
    return dwarf_ranges(die, 0, &base, &start, &end) > 0 ? start : 0;
}

Address die_operand_address(Dwarf_Attribute *attribute, const Dwarf_Op *operation) {
    Dwarf_Attribute entry;
    Dwarf_Addr address = operation->atom == DW_OP_addr ? operation->number : 0;
    if ((operation->atom == DW_OP_addrx || operation->atom == DW_OP_GNU_addr_index) &&
        dwarf_getlocation_attr(attribute, operation, &entry) == 0) {
        dwarf_formaddr(&entry, &address);
    }
    return address;
}

bool die_is_static(Dwarf_Die *entry) {
    Dwarf_Attribute attribute;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    return dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &attribute), &steps, &count) == 0 &&
           count == 1 && (steps[0].atom == DW_OP_addr || steps[0].atom == DW_OP_addrx);
}
