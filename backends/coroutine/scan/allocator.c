#include "coroutine/scan/allocator.h"

#include <string.h>

enum {
    CLASS_NESTING_LIMIT = 12,
};

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type) {
    return die_reference(entry, DW_AT_type, type) && dwarf_peel_type(type, type) == 0;
}

static Allocator allocator_of_class(Dwarf_Die *class, unsigned depth) {
    if (depth > CLASS_NESTING_LIMIT || dwarf_hasattr(class, DW_AT_declaration)) {
        return ALLOCATOR_UNKNOWN;
    }
    Allocator allocator = ALLOCATOR_GLOBAL;
    FOR_EACH_CHILD(child, class) {
        const char *name = dwarf_diename(&child);
        Dwarf_Die base;
        Allocator found = ALLOCATOR_GLOBAL;
        if (dwarf_tag(&child) == DW_TAG_inheritance) {
            found =
                type_of(&child, &base) ? allocator_of_class(&base, depth + 1) : ALLOCATOR_UNKNOWN;
        } else if (name && g_str_has_prefix(name, "operator delete")) {
            found = ALLOCATOR_OWN;
        } else if (name && g_str_has_prefix(name, "operator new")) {
            found = ALLOCATOR_UNKNOWN;
        }
        allocator = MAX(allocator, found);
    }
    return allocator;
}

static bool find_promise_class(Dwarf_Die *scope, unsigned depth, Dwarf_Die *class) {
    FOR_EACH_CHILD(child, scope) {
        const char *name = dwarf_diename(&child);
        if (g_strcmp0(name, "__promise") == 0 || g_strcmp0(name, "_Coro_promise") == 0) {
            return type_of(&child, class);
        }
        if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DIE_DEPTH_LIMIT &&
            find_promise_class(&child, depth + 1, class)) {
            return true;
        }
    }
    return false;
}

Allocator allocator_of(const Coroutine *coroutine) {
    Dwarf_Die function, class;
    return coroutine_entry(coroutine, &function) && find_promise_class(&function, 0, &class)
               ? allocator_of_class(&class, 0)
               : ALLOCATOR_UNKNOWN;
}

static void note_new(void *payload, const char *name, G_GNUC_UNUSED Address start,
                     G_GNUC_UNUSED uint64_t size) {
    *(bool *)payload |= strcmp(name, "_Znwm") == 0;
}

bool allocator_is_replaced(Program *program) {
    const GPtrArray *modules = program->modules;
    bool found = false;
    for (guint i = 0; i < modules->len && !found; i++) {
        const Module *module = modules->pdata[i];
        if (!module->is_system) {
            module_each_symbol(module, note_new, &found);
        }
    }
    return found;
}
