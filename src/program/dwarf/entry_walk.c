#include "program/dwarf/entry_walk.h"

#include <isa-l/crc.h>
#include <string.h>

typedef struct {
    uint32_t parent;
    bool is_local;
    int depth;
    const char *written; /* the nearest namespace's name that is not made up */
} Nesting;

EntryName entry_name(NameKind kind, const char *text) {
    if (text && kind == NAME_OF_DEFINITION && *text == '<' && g_str_has_suffix(text, VTABLE_NAME)) {
        text = VTABLE_NAME;
    }
    return (EntryName){kind, text,
                       !text                      ? 0
                       : kind == NAME_OF_FUNCTION ? (size_t)(strchrnul(text, '<') - text)
                                                  : strlen(text)};
}

uint32_t entry_name_hash(EntryName name) {
    return crc32_iscsi((unsigned char *)name.start, (int)name.length, name.kind + 1) ?: 1;
}

static const char *written_name(Dwarf_Die *entry, const Nesting *nesting) {
    const char *name = dwarf_diename(entry);
    return name && *name == '{' ? nesting->written : name;
}

static void visit_definition(const EntryWalk *walk, Dwarf_Die *entry) {
    const char *name = dwarf_hasattr(entry, DW_AT_declaration) ? NULL : dwarf_diename(entry);
    if (name) {
        walk->visit(walk->payload, entry, entry_name(NAME_OF_DEFINITION, name));
    }
}

static char *walk_children(const EntryWalk *walk, Dwarf_Die *parent, Nesting nesting);

static char *walk_enclosure(const EntryWalk *walk, Dwarf_Die *entry, Nesting nesting) {
    if (!walk->enclosures) {
        return walk_children(walk, entry, nesting);
    }
    g_array_append_vals(walk->enclosures, &(Enclosure){entry->addr, 0, nesting.parent}, 1);
    nesting.parent = walk->enclosures->len - 1;
    char *end = walk_children(walk, entry, nesting);
    g_array_index(walk->enclosures, Enclosure, nesting.parent).size =
        end ? (uint32_t)(end - (char *)entry->addr) : 0;
    return end;
}

/* Gives the end of its children, or NULL where they were not walked. */
static char *walk_entry(const EntryWalk *walk, Dwarf_Die *entry, Nesting nesting) {
    Dwarf_Die imported;
    switch (dwarf_tag(entry)) {
    case DW_TAG_imported_unit:
        if (die_reference(entry, DW_AT_import, &imported)) {
            walk->import(walk->payload, &imported);
        }
        return NULL;
    case DW_TAG_variable:
        if (!nesting.is_local) {
            visit_definition(walk, entry);
        }
        return NULL;
    case DW_TAG_enumeration_type:
        visit_definition(walk, entry);
        return NULL;
    case DW_TAG_inlined_subroutine:
        if (!walk->visits_inlined_calls) {
            return NULL;
        }
        walk->visit(walk->payload, entry, entry_name(NAME_OF_FUNCTION, dwarf_diename(entry)));
        return walk_children(walk, entry, nesting);
    case DW_TAG_lexical_block:
        return walk_children(walk, entry, nesting);
    case DW_TAG_subprogram:
        if (!nesting.is_local && dwarf_hasattr(entry, DW_AT_declaration)) {
            return NULL;
        }
        walk->visit(walk->payload, entry,
                    entry_name(NAME_OF_FUNCTION, written_name(entry, &nesting)));
        nesting.is_local = true;
        return walk_enclosure(walk, entry, nesting);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        visit_definition(walk, entry);
        return walk_enclosure(walk, entry, nesting);
    case DW_TAG_namespace:
    case DW_TAG_module:
        nesting.written = written_name(entry, &nesting);
        return walk_enclosure(walk, entry, nesting);
    default:
        return NULL;
    }
}

/* Gives the address of the null entry that ends them. To find a sibling, libdw would read all that
 * lies below an entry again. */
static char *walk_children(const EntryWalk *walk, Dwarf_Die *parent, Nesting nesting) {
    Dwarf_Die child;
    if (++nesting.depth > DIE_DEPTH_LIMIT || dwarf_child(parent, &child) != 0) {
        return NULL;
    }
    while (dwarf_tag(&child) != DW_TAG_invalid) {
        char *end = walk_entry(walk, &child, nesting);
        Dwarf_Die next = {0};
        if (!end && dwarf_siblingof(&child, &next) != 0) {
            return next.addr;
        }
        child = end ? (Dwarf_Die){.addr = end + 1, .cu = parent->cu} : next;
    }
    return child.addr;
}

void entry_walk(const EntryWalk *walk, Dwarf_Die *root) {
    walk_children(walk, root, (Nesting){NO_ENCLOSURE});
}

bool unit_inlines_from_others(Dwarf_Die *root) {
    size_t length = 0;
    Dwarf_Abbrev *abbreviation = NULL;
    for (Dwarf_Off at = 0;
         (abbreviation = dwarf_getabbrev(root, at, &length)) && abbreviation != DWARF_END_ABBREV;
         at += length) {
        unsigned attribute = 0;
        unsigned form = 0;
        for (size_t i = 0; dwarf_getabbrevtag(abbreviation) == DW_TAG_inlined_subroutine &&
                           dwarf_getabbrevattr(abbreviation, i, &attribute, &form, NULL) == 0;
             i++) {
            if (attribute == DW_AT_abstract_origin &&
                (form < DW_FORM_ref1 || form > DW_FORM_ref_udata)) {
                return true;
            }
        }
    }
    return false;
}
