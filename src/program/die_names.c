#include "program/die_names.h"

#include "base/intern.h"
#include "program/demangle.h"

#include <inttypes.h>

struct DieNames {
    GHashTable *indexed_units;
    GHashTable *prefixes; /* an entry's `addr` -> "outer::inner::" */
};

DieNames *die_names_new(void) {
    DieNames *names = g_new(DieNames, 1);
    names->indexed_units = g_hash_table_new(NULL, NULL);
    names->prefixes = g_hash_table_new(NULL, NULL);
    return names;
}

void die_names_free(DieNames *names) {
    g_hash_table_unref(names->indexed_units);
    g_hash_table_unref(names->prefixes);
    g_free(names);
}

static const char *intern_and_free(char *text) {
    const char *interned = intern(text);
    g_free(text);
    return interned;
}

static bool encloses_names(int tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
           tag == DW_TAG_union_type;
}

static void index_children(DieNames *names, Dwarf_Die *parent, const char *prefix, int depth) {
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        if (*prefix && tag != DW_TAG_member) {
            g_hash_table_insert(names->prefixes, child.addr, (void *)prefix);
        }
        const char *name = encloses_names(tag) ? dwarf_diename(&child) : NULL;
        if (name && dwarf_haschildren(&child) > 0 && depth < DIE_DEPTH_LIMIT) {
            const char *inner = intern_and_free(g_strconcat(prefix, name, "::", NULL));
            index_children(names, &child, inner, depth + 1);
        }
    }
}

const char *die_qualified_name(DieNames *names, Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    Dwarf_Die unit;
    if (!name || !dwarf_diecu(die, &unit, NULL, NULL)) {
        return NULL;
    }
    if (g_hash_table_add(names->indexed_units, unit.addr)) {
        index_children(names, &unit, "", 0);
    }
    const char *prefix = g_hash_table_lookup(names->prefixes, die->addr);
    return intern_and_free(g_strconcat(prefix ? prefix : "", name, NULL));
}

static char *spell_array(Dwarf_Die *array, const char *element) {
    bool is_rust = die_is_rust(array);
    GString *text = g_string_new(is_rust ? "[" : "");
    g_string_append(text, element);
    FOR_EACH_CHILD(subrange, array) {
        g_string_append_printf(text, is_rust ? "; %" PRIu64 "]" : "[%" PRIu64 "]",
                               die_subrange_length(&subrange));
    }
    return g_string_free(text, FALSE);
}

static char *spell_derived(Dwarf_Die *type, const char *base) {
    bool after_star = g_str_has_suffix(base, "*");
    int tag = dwarf_tag(type);
    switch (tag) {
    case DW_TAG_pointer_type:
        return g_strconcat(base, after_star ? "*" : " *", NULL);
    case DW_TAG_reference_type:
        return g_strconcat(base, " &", NULL);
    case DW_TAG_const_type:
    case DW_TAG_volatile_type: {
        const char *word = tag == DW_TAG_const_type ? "const" : "volatile";
        return after_star ? g_strconcat(base, word, NULL) : g_strconcat(word, " ", base, NULL);
    }
    case DW_TAG_array_type:
        return spell_array(type, base);
    case DW_TAG_subroutine_type:
        return g_strconcat(base, " (...)", NULL);
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return g_strdup("(anonymous)");
    default:
        return g_strdup(base);
    }
}

static const char *spell_type(DieNames *names, Dwarf_Die *type, int depth) {
    if (!type || depth == DIE_DEPTH_LIMIT) {
        return "void";
    }
    const char *name = die_qualified_name(names, type);
    if (name) {
        return name;
    }
    Dwarf_Die base;
    bool has_base = die_reference(type, DW_AT_type, &base);
    return intern_and_free(
        spell_derived(type, spell_type(names, has_base ? &base : NULL, depth + 1)));
}

const char *die_type_name(DieNames *names, Dwarf_Die *type) {
    return spell_type(names, type, 0);
}

const char *die_function_name(Dwarf_Die *function) {
    const char *symbol = die_string(function, DW_AT_linkage_name);
    return symbol ? intern_and_free(demangled_name(symbol)) : intern(dwarf_diename(function));
}
