#include "program/values/dynamic_type.h"

#include "program/demangle.h"

#include <string.h>

enum {
    SLOT_LIMIT = 256,
    /* Before the address that an object holds, as the Itanium ABI has it. */
    OFFSET_TO_TOP = 2 * sizeof(Address),
};

static const Symbol *vtable_of(Program *program, Address object) {
    const Symbol *symbol = program_symbol_at(program, program_word(program, object));
    return symbol && g_str_has_prefix(symbol->name, "_ZTV") ? symbol : NULL;
}

bool has_vtable_at(Program *program, Address address) {
    return vtable_of(program, address) != NULL;
}

/* The class whose method that is, if the method's name begins with `name`. */
static const Type *class_of_method(Program *program, Address method, const char *name) {
    const Symbol *symbol = program_symbol_at(program, method);
    g_autofree char *function = symbol ? demangled_name(symbol->name) : NULL;
    if (!function || !g_str_has_prefix(function, name) ||
        name_last_component(function) != function + strlen(name) + strlen("::")) {
        return NULL;
    }
    DebugInfo *info = module_debug_info(symbol->module);
    Dwarf_Die die;
    return info && units_function_at(info, method - symbol->module->bias, &die) &&
                   die_first_child(&die, DW_TAG_formal_parameter, &die) &&
                   g_strcmp0(dwarf_diename(&die), "this") == 0
               ? type_target(type_of_entry(info, &die))
               : NULL;
}

/* DWARF and the demangler spell template arguments differently, so a method of its own is the surer
 * way, and needs no search. */
static const Type *class_of_vtable(Program *program, const Symbol *vtable) {
    g_autofree char *name = demangle(vtable->name + strlen("_ZTV"), DEMANGLE_TYPE);
    const Type *type = NULL;
    for (uint64_t i = 0; name && !type && i < MIN(vtable->size / sizeof(Address), SLOT_LIMIT);
         i++) {
        type = class_of_method(program, program_word(program, vtable->start + i * sizeof(Address)),
                               name);
    }
    return type || !name ? type : program_find_type(program, name);
}

Value value_whole_object(const ValueReader *reader, Value value) {
    Program *program = reader->program;
    bool may_be_part = program->architecture->word_size == sizeof(Address) && !value.error &&
                       !value.copy &&
                       (value.type->is_incomplete || type_is_polymorphic(value.type));
    const Symbol *vtable = may_be_part ? vtable_of(program, value.address) : NULL;
    if (!vtable) {
        return value;
    }
    if (!program->dynamic_types) {
        program->dynamic_types = g_hash_table_new(NULL, NULL);
    }
    const Type *type = NULL;
    if (!g_hash_table_lookup_extended(program->dynamic_types, vtable, NULL, (void **)&type)) {
        type = class_of_vtable(program, vtable);
        g_hash_table_insert(program->dynamic_types, (void *)vtable, (void *)type);
    }
    Address offset = program_word(program, program_word(program, value.address) - OFFSET_TO_TOP);
    return type && !type->is_incomplete && !type_equal(type, value.type)
               ? value_part(value, type, offset)
               : value;
}
