#include "coroutine/scan/allocator.h"

#include "coroutine/functions/declarations.h"

enum {
    CLASS_NESTING_LIMIT = 12,
};

/* Of the class that a variable or a base has. */
static Allocator allocator_of_type(Dwarf_Die *entry, unsigned depth) {
    Dwarf_Die class;
    if (depth > CLASS_NESTING_LIMIT || !die_reference(entry, DW_AT_type, &class) ||
        dwarf_peel_type(&class, &class) != 0 || dwarf_hasattr(&class, DW_AT_declaration)) {
        return ALLOCATOR_UNKNOWN;
    }
    Allocator allocator = ALLOCATOR_GLOBAL;
    FOR_EACH_CHILD(child, &class) {
        Allocator found = dwarf_tag(&child) == DW_TAG_inheritance
                              ? allocator_of_type(&child, depth + 1)
                          : die_name_begins(&child, "operator delete") ? ALLOCATOR_OWN
                          : die_name_begins(&child, "operator new")    ? ALLOCATOR_UNKNOWN
                                                                       : ALLOCATOR_GLOBAL;
        allocator = MAX(allocator, found);
    }
    return allocator;
}

Allocator allocator_of(const Coroutine *coroutine) {
    g_autoptr(GArray) entries = declared_entries(coroutine);
    for (guint i = 0; i < entries->len; i++) {
        Dwarf_Die entry = g_array_index(entries, Dwarf_Die, i);
        const char *name = dwarf_diename(&entry);
        if (g_strcmp0(name, "__promise") == 0 || g_strcmp0(name, "_Coro_promise") == 0) {
            return allocator_of_type(&entry, 0);
        }
    }
    return ALLOCATOR_UNKNOWN;
}
