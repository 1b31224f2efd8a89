#include "program/stacks/variables.h"

#include "base/intern.h"
#include "program/dwarf/chapel_names.h"
#include "program/stacks/call_sites.h"
#include "program/stacks/chapel_variables.h"
#include "program/stacks/lifetime.h"
#include "program/stacks/location.h"
#include "program/stacks/thread_storage.h"

#include <string.h>

enum {
    CALLER_LIMIT = 16, /* a caller may have passed on what it was given */
    IN_REACH = 3,      /* the nearness of a global that needs no `using` */
};

static bool find_entry_value(const Frame *frame, uint64_t number, uint64_t *value) {
    static _Thread_local int depth;
    uint32_t scopes = 0;
    program_scopes_at(frame->program, frame->site, &scopes);
    Frame caller;
    Dwarf_Attribute argument;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (depth == CALLER_LIMIT || !frame->stack ||
        !program_frame(frame->program, frame->stack, frame->index + scopes - frame->scope,
                       &caller) ||
        caller.error || !call_sites_argument(frame, &caller, number, &argument) ||
        dwarf_getlocation(&argument, &operations, &count) != 0) {
        return false;
    }
    depth++;
    bool is_found = location_number(&(LocationContext){&caller, &argument, find_entry_value},
                                    operations, count, false, value);
    depth--;
    return is_found;
}

static Value constant_value(Arena *arena, Dwarf_Attribute *attribute) {
    Dwarf_Word word = 0;
    Dwarf_Block block;
    const char *text = dwarf_formstring(attribute);
    if (dwarf_formudata(attribute, &word) == 0) {
        Wide number = dwarf_whatform(attribute) == DW_FORM_sdata ? (Wide)(int64_t)word : word;
        return value_of_bytes(arena, NULL, &number, sizeof number);
    }
    if (dwarf_formblock(attribute, &block) == 0) {
        return value_of_bytes(arena, NULL, block.data, block.length);
    }
    return text ? value_of_bytes(arena, NULL, text, strlen(text) + 1) : (Value){OPTIMISED_OUT};
}

/* The operations give its place in the thread's storage. */
static Value thread_local_value(const LocationContext *context, const Dwarf_Op *operations,
                                size_t count) {
    Address block = frame_thread_storage(context->frame);
    uint64_t offset = operations->number;
    bool is_found = block && (operations->atom == DW_OP_addr ||
                              location_number(context, operations, count, false, &offset));
    return is_found ? (Value){NULL, NULL, block + offset}
                    : (Value){"its thread's storage cannot be found"};
}

static Value locate(const Frame *frame, Arena *arena, Dwarf_Die *variable) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (!dwarf_attr(variable, DW_AT_location, &attribute) &&
        dwarf_attr_integrate(variable, DW_AT_const_value, &attribute)) {
        return constant_value(arena, &attribute);
    }
    /* Chapel's LLVM back end gives a global only its symbol. */
    if (!dwarf_hasattr(variable, DW_AT_location) && die_linkage_name(variable) &&
        die_is_chapel(variable)) {
        const Symbol *symbol = program_find_symbol(frame->program, die_linkage_name(variable));
        return (Value){symbol ? NULL : OPTIMISED_OUT, NULL, symbol ? symbol->start : 0};
    }
    if (!dwarf_attr_integrate(variable, DW_AT_location, &attribute) ||
        dwarf_getlocation_addr(&attribute, frame->site - frame->module->bias, &operations, &count,
                               1) != 1 ||
        count == 0) {
        return (Value){OPTIMISED_OUT};
    }
    uint8_t last = operations[count - 1].atom;
    if (last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address) {
        return thread_local_value(&(LocationContext){frame, &attribute}, operations, count - 1);
    }
    return location_evaluate(&(LocationContext){frame, &attribute, find_entry_value}, arena,
                             operations, count);
}

/* A variable-length array's bound is another variable, or an expression. */
static const Type *with_bound(const Frame *frame, Arena *arena, Dwarf_Die *variable,
                              const Type *type) {
    Dwarf_Die die;
    Dwarf_Attribute bound;
    if (!die_reference(variable, DW_AT_type, &die) || dwarf_child(&die, &die) != 0 ||
        !(dwarf_attr(&die, DW_AT_count, &bound) || dwarf_attr(&die, DW_AT_upper_bound, &bound))) {
        return type;
    }
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    IntegerValue number = {OPTIMISED_OUT};
    if (dwarf_formref_die(&bound, &die)) {
        Value holder = locate(frame, arena, &die);
        holder.type = type_of_entry(module_debug_info(frame->module), &die);
        number = value_integer(&(ValueReader){frame->program, arena}, holder);
    } else if (dwarf_getlocation(&bound, &operations, &count) == 0 &&
               location_number(&(LocationContext){frame, &bound}, operations, count, false,
                               &number.value)) {
        number.error = NULL;
    }
    number.value += dwarf_whatattr(&bound) == DW_AT_upper_bound;
    return number.error ? type : type_new_array(arena, type_target(type), number.value, false);
}

static Value read_variable(const Frame *frame, Arena *arena, Dwarf_Die *variable) {
    Value value = frame->error ? (Value){frame->error} : locate(frame, arena, variable);
    value.type = type_of_entry(module_debug_info(frame->module), variable);
    if (value.type->kind == TYPE_ARRAY && value.type->length == 0 && !value.error) {
        value.type = with_bound(frame, arena, variable, value.type);
    }
    /* What has no bytes needs no place. */
    value.error =
        value.type->is_rust && value.type->size == 0 && !frame->error ? NULL : value.error;
    return value;
}

Value frame_value_of(const Frame *frame, Arena *arena, Dwarf_Die *variable) {
    Value value = read_variable(frame, arena, variable);
    if (!frame_has_left(frame) && variable_is_unmade(frame, variable, value.type->size)) {
        value.error = NOT_MADE_YET;
    }
    return value;
}

static GArray *entries_of(const Frame *frame) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    if (frame_scope(frame)) {
        debug_info_variables(frame_scope(frame), frame->site - frame->module->bias, entries);
    }
    return entries;
}

static bool is_chapel(const Frame *frame) {
    Dwarf_Die function = frame_scope(frame) ? frame_scope(frame)->die : (Dwarf_Die){0};
    return function.addr && die_is_chapel(&function);
}

static Value chapel_value(const Frame *frame, Arena *arena, ChapelVariable *variable) {
    Value value =
        variable->entry.addr ? frame_value_of(frame, arena, &variable->entry) : (Value){0};
    value.error = variable->error ?: value.error;
    return value;
}

static void list_chapel_variables(const Frame *frame, Arena *arena, const GArray *entries,
                                  GArray *variables) {
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ChapelVariable));
    g_autoptr(GHashTable) meant = g_hash_table_new(g_str_hash, g_str_equal);
    guint first = variables->len;
    chapel_variables(frame, entries, all);
    g_array_set_size(variables, first + all->len);
    for (guint i = all->len; i-- > 0;) {
        ChapelVariable *own = &g_array_index(all, ChapelVariable, i);
        NamedValue variable = {intern(own->name), chapel_value(frame, arena, own),
                               own->is_parameter, .line = own->line};
        variable.out_of_scope = variable.value.error == NOT_MADE_YET
                                    ? !own->is_parameter
                                    : !g_hash_table_add(meant, (void *)variable.name);
        g_array_index(variables, NamedValue, first + i) = variable;
    }
}

/* All is empty where the name means nothing there. */
static Value find_chapel_variable(const Frame *frame, Arena *arena, const GArray *entries,
                                  const char *name) {
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ChapelVariable));
    Value value = {0};
    chapel_variables(frame, entries, all);
    for (guint i = all->len;
         i-- > 0 && ((!value.type && !value.error) || value.error == NOT_MADE_YET);) {
        ChapelVariable *own = &g_array_index(all, ChapelVariable, i);
        value = g_str_equal(own->name, name) ? chapel_value(frame, arena, own) : value;
    }
    return value;
}

void frame_variables(const Frame *frame, Arena *arena, GArray *variables) {
    g_autoptr(GArray) entries = entries_of(frame);
    if (is_chapel(frame)) {
        list_chapel_variables(frame, arena, entries, variables);
        return;
    }
    g_autoptr(GHashTable) meant = g_hash_table_new(g_str_hash, g_str_equal);
    guint first = variables->len;
    g_array_set_size(variables, first + entries->len);
    for (guint i = entries->len; i-- > 0;) {
        Dwarf_Die *entry = &g_array_index(entries, Dwarf_Die, i);
        NamedValue variable = {dwarf_diename(entry), frame_value_of(frame, arena, entry),
                               dwarf_tag(entry) == DW_TAG_formal_parameter};
        /* g++ calls `this` and a lambda's captures artificial too. */
        variable.is_artificial =
            strchr("_.", *variable.name) && dwarf_hasattr_integrate(entry, DW_AT_artificial);
        variable.line = (uint32_t)die_number(entry, DW_AT_decl_line, 0);
        variable.out_of_scope = variable.value.error == NOT_MADE_YET
                                    ? !variable.is_parameter
                                    : !g_hash_table_add(meant, (void *)variable.name);
        g_array_index(variables, NamedValue, first + i) = variable;
    }
}

static Value missing(Arena *arena, const char *name) {
    return (Value){arena_printf(arena, "nothing is named '%s' there", name),
                   .misuse = MISUSE_OF_NAME};
}

Value frame_variable(const Frame *frame, Arena *arena, const char *name) {
    g_autoptr(GArray) entries = entries_of(frame);
    Value value = {0};
    /* The C back end's own names still serve. */
    if (is_chapel(frame) && !chapel_unsuffixed(name)) {
        value = find_chapel_variable(frame, arena, entries, name);
        return value.type || value.error ? value : missing(arena, name);
    }
    for (guint i = entries->len; i-- > 0 && (!value.type || value.error == NOT_MADE_YET);) {
        Dwarf_Die *entry = &g_array_index(entries, Dwarf_Die, i);
        if (g_str_equal(dwarf_diename(entry), name)) {
            value = frame_value_of(frame, arena, entry);
        }
    }
    return value.type ? value : missing(arena, name);
}

typedef struct {
    DebugInfo *info;
    const char *name;
    const char *function; /* where it is looked up */
    size_t nearness;
    Dwarf_Die best;
    const Module *module; /* of that */
} GlobalSearch;

static char *without_anonymous(const char *name) {
    GString *text = g_string_new(name);
    g_string_replace(text, "(anonymous namespace)::", "", 0);
    return g_string_free(text, FALSE);
}

/* One in a namespace that the function is not in may still be meant, through a `using`. */
static bool consider_global(void *payload, Dwarf_Die *die) {
    GlobalSearch *search = payload;
    g_autofree char *name = without_anonymous(units_qualified_name(search->info, die));
    size_t prefix = strlen(name) - strlen(search->name);
    if (dwarf_tag(die) != DW_TAG_variable || !g_str_has_suffix(name, search->name) ||
        (prefix > 0 && name[prefix - 1] != ':')) {
        return false;
    }
    size_t nearness = (strncmp(name, search->function, prefix) == 0 ? IN_REACH + prefix * 2 : 1) +
                      (size_t)dwarf_hasattr(die, DW_AT_location);
    if (nearness > search->nearness) {
        search->nearness = nearness;
        search->best = *die;
    }
    return false;
}

static void search_module(GlobalSearch *search, const Module *module, Dwarf_Die *only) {
    size_t before = search->nearness;
    search->info = module_debug_info(module);
    if (search->info && before < IN_REACH) {
        units_find(search->info, name_last_component(search->name), only, consider_global, search,
                   &(Dwarf_Die){0});
    }
    search->module = search->nearness > before ? module : search->module;
}

Value frame_global(const Frame *frame, Arena *arena, const char *name) {
    Program *program = frame->program;
    ChapelVariable chapel = is_chapel(frame) ? chapel_global(frame, name) : (ChapelVariable){0};
    if (chapel.name) {
        Value value = read_variable(&(Frame){program, frame->module}, arena, &chapel.entry);
        value.error = chapel.error ?: value.error;
        return value;
    }
    const Scope *scope = frame_scope(frame);
    bool is_rooted = g_str_has_prefix(name, "::");
    g_autofree char *function =
        without_anonymous(scope && scope->function && !is_rooted ? scope->function : "");
    GlobalSearch search = {.name = name + (is_rooted ? strlen("::") : 0), .function = function};
    Dwarf_Die own;
    if (frame_function(frame, &own)) {
        search_module(&search, frame->module, &own);
        search_module(&search, frame->module, NULL);
    }
    for (guint i = 0; i < program->modules->len; i++) {
        search_module(&search, program->modules->pdata[i], NULL);
    }
    if (!search.module) {
        return missing(arena, name);
    }
    Frame home = *frame;
    home.module = search.module;
    home.error = frame_has_left(frame) ? NULL : frame->error;
    Value value = read_variable(&home, arena, &search.best);
    /* The loader may have copied a library's variable into the program. */
    const char *symbol = die_linkage_name(&search.best);
    const Symbol *copy =
        search.module->is_program || !dwarf_hasattr_integrate(&search.best, DW_AT_external)
            ? NULL
            : program_find_symbol(program, symbol ? symbol : dwarf_diename(&search.best));
    value.address = copy && copy->module->is_program && !value.copy ? copy->start : value.address;
    return value;
}

Value program_frame_variable(Program *program, Arena *arena, StackId stack, uint32_t index,
                             const char *name) {
    Frame frame;
    return program_frame(program, stack, index, &frame) ? frame_variable(&frame, arena, name)
                                                        : missing(arena, name);
}

static bool find_local(Dwarf_Die *block, const char *name, int depth, Dwarf_Die *found) {
    FOR_EACH_CHILD(child, block) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
            g_strcmp0(dwarf_diename(&child), name) == 0) {
            *found = child;
            return true;
        }
        if (tag == DW_TAG_lexical_block && depth < DIE_DEPTH_LIMIT &&
            find_local(&child, name, depth + 1, found)) {
            return true;
        }
    }
    return false;
}

const Type *program_local_type(Program *program, Address function, const char *name) {
    const Module *module = program_module_at(program, function);
    DebugInfo *info = module_debug_info(module);
    Dwarf_Die die, variable;
    return info && units_function_at(info, function - module->bias, &die) &&
                   (find_local(&die, name, 0, &variable) ||
                    (die_reference(&die, DW_AT_abstract_origin, &die) &&
                     find_local(&die, name, 0, &variable)))
               ? type_of_entry(info, &variable)
               : NULL;
}
