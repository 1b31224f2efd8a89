#include "program/values/dynamic_type.h"

#include "program/demangle.h"

#include <string.h>

enum {
    SLOT_LIMIT = 256,
    CLASS_NAME_LIMIT = 256,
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

const char *chapel_class_name(const ValueReader *reader, Address object) {
    const Symbol *names = program_find_symbol(reader->program, "chpl_classNames");
    uint32_t number = UINT32_MAX;
    char name[CLASS_NAME_LIMIT] = {0};
    program_read(reader->program, object, &number, sizeof number);
    if (names && number < names->size / sizeof(Address)) {
        program_read(reader->program,
                     program_word(reader->program, names->start + number * sizeof(Address)), name,
                     sizeof name - 1);
    }
    return *name ? arena_string(reader->arena, name) : NULL;
}

typedef struct {
    DebugInfo *info;
    const Type *base; /* NULL for any */
} ClassSearch;

static bool is_chapel_class(const Type *type) {
    uint32_t count = 0;
    const Member *first = type->is_chapel ? type_members(type, &count) : NULL;
    return count > 0 && first->is_base;
}

static bool is_subclass(void *payload, Dwarf_Die *die) {
    const ClassSearch *search = payload;
    uint32_t count = 0;
    const Type *type =
        dwarf_tag(die) == DW_TAG_structure_type ? type_of_die(search->info, die) : NULL;
    if (!search->base) {
        return type && is_chapel_class(type);
    }
    for (int depth = 0; depth < SLOT_LIMIT && type && !type_equal(type, search->base); depth++) {
        const Member *first = type_members(type, &count);
        type = count > 0 && first->is_base ? first->type : NULL;
    }
    return type;
}

/* NULL for a generic class of the C back end, whose name cannot be told. */
static const Type *chapel_class_at(const ValueReader *reader, ClassSearch search, Address object) {
    const char *name = search.info ? chapel_class_name(reader, object) : NULL;
    const char *names[] = {name, name ? arena_printf(reader->arena, "chpl_%s_chpl_s", name) : NULL};
    Dwarf_Die die;
    for (size_t i = 0; name && i < G_N_ELEMENTS(names); i++) {
        if (units_find(search.info, names[i], NULL, is_subclass, &search, &die)) {
            return type_of_die(search.info, &die);
        }
    }
    return NULL;
}

Value chapel_instance(const ValueReader *reader, Value pointer) {
    bool is_untyped = pointer.type && pointer.type->kind == TYPE_POINTER &&
                      type_target_kind(pointer.type) == TYPE_OTHER;
    Address object = is_untyped ? value_integer(reader, pointer).value : 0;
    const Type *type =
        object ? chapel_class_at(reader, (ClassSearch){pointer.type->info}, object) : NULL;
    return type ? value_at(type, object) : value_pointee(reader, pointer);
}

Value value_whole_object(const ValueReader *reader, Value value) {
    Program *program = reader->program;
    if (!value.error && !value.copy && is_chapel_class(value.type)) {
        const Type *type =
            chapel_class_at(reader, (ClassSearch){value.type->info, value.type}, value.address);
        return type ? value_part(value, type, 0) : value;
    }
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
