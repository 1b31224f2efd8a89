#include "tasks/object_names.h"

#include "decode/locks.h"
#include "program/demangle.h"
#include "program/rust_library.h"
#include "program/stacks/variables.h"
#include "program/values/summary.h"

#include <inttypes.h>
#include <string.h>

enum {
    VALUE_LIMIT = 8192,
    ELEMENT_LIMIT = 1024, /* of a container whose elements must be read in turn */
    POINTER_LIMIT = 5,
    PLAIN_GLOBAL_BYTES = 56, /* the largest of glibc's locks */
};

#define NO_STEP UINT32_MAX

typedef enum {
    STEP_MEMBER, /* or the variable itself */
    STEP_INDEX,
    STEP_INTO, /* a pointer, a wrapper or a variant */
} StepKind;

typedef struct {
    Value value;
    uint32_t parent;
    StepKind kind;
    const char *name;
    uint64_t index;
    uint8_t pointers; /* that lie before it */
} Step;

struct ObjectNames {
    StopContext *context;
    TypeSearch *guards;
    GHashTable *is_library; /* by TypeDetails */
    GHashTable *statics;    /* by unit: GArray of NamedValue */
};

typedef struct {
    ObjectNames *names;
    ValueReader reader;
    Address target;
    const Type *type;
    GArray *steps;
    GHashTable *visited;
    bool is_inside; /* of the object that has the target: only the way down is left */
} Search;

ObjectNames *object_names_new(StopContext *context) {
    return g_memdup2(
        &(ObjectNames){context, locks_guard_search_new(), g_hash_table_new(NULL, NULL),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)},
        sizeof(ObjectNames));
}

void object_names_free(ObjectNames *names) {
    type_search_free(names->guards);
    g_hash_table_unref(names->is_library);
    g_hash_table_unref(names->statics);
    g_free(names);
}

/* Rust's debug info does not say where a type is declared. */
static bool is_library(ObjectNames *names, const Type *type) {
    static const char *const crates[] = {
        "tokio::", "lock_api::", "parking_lot", "async_",      "futures", "crossbeam",
        "smol::",  "mio::",      "once_cell::", "hashbrown::", NULL};
    void *known = g_hash_table_lookup(names->is_library, type->details);
    if (!known) {
        Dwarf_Die die = type->die;
        bool is_theirs =
            type->is_rust
                ? rust_is_library(type_name(type), NULL, crates)
                : !type->info || context_folds(names->context, type_name(type),
                                               debug_info_declaration(type->info, &die).file);
        known = GINT_TO_POINTER(1 + is_theirs);
        g_hash_table_insert(names->is_library, type->details, known);
    }
    return GPOINTER_TO_INT(known) - 1;
}

static const Step *step_at(const Search *search, uint32_t index) {
    return &g_array_index(search->steps, Step, index);
}

static bool has_target(const Search *search, Value value) {
    return !value.error && value.type && !value.copy &&
           search->target - value.address < MAX(value.type->size, value.type->is_incomplete);
}

/* A guard points to its lock, but is no name for it. */
static bool is_guard(const Search *search, const Type *type) {
    return type->is_rust
               ? g_strstr_len(type_bare_name(type), (gssize)strcspn(type_bare_name(type), "<"),
                              "Guard") ||
                     strstr(type_bare_name(type), "SemaphorePermit") || *type_bare_name(type) == '{'
               : type_search_what(search->names->guards, &search->reader, type) != NULL;
}

static void add_step(Search *search, Step step) {
    const Type *type = step.value.type;
    bool is_nearer = has_target(search, step.value);
    if (step.value.error || !type || (search->is_inside && !is_nearer)) {
        return;
    }
    bool leads_on =
        type->size >= sizeof(Address) && step.pointers <= POINTER_LIMIT &&
        (type->kind == TYPE_STRUCT || type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY);
    if (is_nearer || (leads_on && search->steps->len < VALUE_LIMIT && !is_guard(search, type))) {
        g_array_append_val(search->steps, step);
    }
}

static void add_target_of(Search *search, uint32_t parent, Value target, bool is_pointer) {
    if (target.error || !target.type) {
        return;
    }
    if (!is_pointer ||
        g_hash_table_add(search->visited,
                         GSIZE_TO_POINTER(target.address ^ target.type->size << 48))) {
        add_step(search, (Step){target, parent, STEP_INTO,
                                .pointers = step_at(search, parent)->pointers + is_pointer});
    }
}

static void add_elements(Search *search, uint32_t parent, Contents contents) {
    uint8_t pointers = step_at(search, parent)->pointers;
    uint64_t size = contents.first.error || !contents.first.type ? 0 : contents.first.type->size;
    uint64_t place =
        size && !contents.step ? (search->target - contents.first.address) / size : UINT64_MAX;
    if (place < contents.count) {
        contents_seek(&search->reader, &contents, place);
    }
    uint64_t end = place < contents.count ? place + 1 : MIN(contents.count, ELEMENT_LIMIT);
    while (!contents.first.error && contents.index < end) {
        uint64_t index = (uint64_t)contents_index_at(&contents, contents.index);
        Element element = contents_next(&search->reader, &contents);
        add_step(search, (Step){element.pair.type && !element.value.type->is_rust ? element.pair
                                                                                  : element.value,
                                parent, STEP_INDEX, .index = index, .pointers = pointers});
    }
}

static void expand(Search *search, uint32_t index) {
    Step step = *step_at(search, index);
    const ValueReader *reader = &search->reader;
    Contents contents = value_contents(reader, step.value);
    uint32_t count = 0;
    if (step.value.type->kind == TYPE_POINTER) {
        TypeKind target = type_target_kind(step.value.type);
        if (target != TYPE_OTHER && target != TYPE_FUNCTION) {
            add_target_of(search, index, value_pointee(reader, step.value), true);
        }
    } else if (contents.kind == CONTENTS_POINTER || contents.kind == CONTENTS_HELD) {
        Value held = value_dereference(reader, step.value);
        add_target_of(search, index, held,
                      held.address - step.value.address >= step.value.type->size);
    } else if (contents.kind != CONTENTS_NONE && contents.kind != CONTENTS_TEXT) {
        add_elements(search, index, contents);
    } else if (step.value.type->has_variants) {
        add_target_of(search, index, value_variant(reader, step.value), false);
    } else if (contents.kind == CONTENTS_NONE) {
        for (const Member *member = type_members(step.value.type, &count); count > 0;
             member++, count--) {
            add_step(search, (Step){value_of_member(reader, step.value, member), index,
                                    *member->name ? STEP_MEMBER : STEP_INTO,
                                    summary_member_name(member), .pointers = step.pointers});
        }
    }
}

static bool is_end(const Search *search, Value value) {
    return search->type && value.address == search->target && type_equal(value.type, search->type);
}

/* The innermost step that has the target; or NO_STEP. */
static uint32_t find(Search *search) {
    uint32_t best = NO_STEP;
    for (uint32_t next = 0, checked = 0; next < search->steps->len; next++) {
        for (; checked < search->steps->len; checked++) {
            if (has_target(search, step_at(search, checked)->value)) {
                best = next = checked;
                search->is_inside = true;
                g_array_set_size(search->steps, checked + 1);
            }
        }
        if (best != NO_STEP && is_end(search, step_at(search, best)->value)) {
            break;
        }
        expand(search, next);
    }
    return best;
}

/* A library's own members are left out, and so is all within them that is not the program's. */
static ObjectName spell(Search *search, uint32_t last) {
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Step));
    for (uint32_t at = last; at != NO_STEP; at = step_at(search, at)->parent) {
        g_array_prepend_val(path, *step_at(search, at));
    }
    const Step *steps = (const Step *)path->data;
    g_autoptr(GString) text = g_string_new(steps[0].name);
    Address object = has_target(search, steps[0].value) ? steps[0].value.address : 0;
    bool is_hidden = false;
    bool has_arrow = false;
    for (guint i = 1; i < path->len; i++) {
        const Type *owner = steps[i - 1].value.type;
        bool is_shown = steps[i].kind == STEP_MEMBER ? !is_library(search->names, owner)
                                                     : steps[i].kind == STEP_INDEX && !is_hidden;
        is_hidden = steps[i].kind == STEP_INTO ? is_hidden : !is_shown;
        if (is_shown && steps[i].kind == STEP_MEMBER) {
            g_string_append_printf(text, "%s%s", has_arrow ? "->" : ".", steps[i].name);
        } else if (is_shown) {
            g_string_append_printf(text, "[%" PRIu64 "]", steps[i].index);
        }
        bool has_moved = steps[i].pointers > steps[i - 1].pointers;
        has_arrow =
            !is_shown && (has_arrow || (has_moved && !owner->is_rust && !owner->is_reference));
        if (is_shown || !object || (steps[i].kind == STEP_INTO && !is_hidden)) {
            object = has_target(search, steps[i].value) ? steps[i].value.address : 0;
        }
    }
    const char *name = text->str + (g_str_has_prefix(text->str, "this->") ? strlen("this->") : 0);
    return (ObjectName){arena_string(context_arena(search->names->context), name), object};
}

static ObjectName name_from(ObjectNames *names, const GArray *variables, Address address,
                            const Type *type, bool with_moved) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    Search search = {names,  {context_program(names->context), arena}, address, type, steps,
                     visited};
    for (guint i = 0; i < variables->len; i++) {
        const NamedValue *variable = &g_array_index(variables, NamedValue, i);
        Value value = variable->value;
        /* What has been moved into the wait still has the bytes that lead there. */
        bool is_moved = value.type && variable->out_of_scope && value.address;
        value.error = is_moved ? NULL : value.error;
        if ((with_moved ? is_moved : !variable->out_of_scope) && !variable->is_artificial &&
            *variable->name != '(') {
            add_step(&search, (Step){value, NO_STEP, STEP_MEMBER, variable->name});
        }
    }
    uint32_t last = find(&search);
    return last == NO_STEP ? (ObjectName){0} : spell(&search, last);
}

ObjectName object_name_from(ObjectNames *names, const GArray *variables, Address address,
                            const Type *type) {
    ObjectName found = name_from(names, variables, address, type, false);
    return found.name ? found : name_from(names, variables, address, type, true);
}

/* Without the function that a static one is in, a compiler's suffix, or Rust's modules. */
static char *written_name(const char *symbol, const char *qualified) {
    bool is_rust = g_str_has_prefix(symbol, "_R") || g_pattern_match_simple("_ZN*17h*E*", symbol);
    const char *name =
        is_rust || strchr(qualified, '(') ? name_last_component(qualified) : qualified;
    return g_strndup(name, strcspn(name, ". "));
}

ObjectName object_name_as_global(ObjectNames *names, const Frame *frame, Address address,
                                 const Type *type) {
    Program *program = context_program(names->context);
    Arena *arena = context_arena(names->context);
    const Symbol *symbol = program_symbol_at(program, address);
    if (!symbol || symbol->is_code) {
        return (ObjectName){0};
    }
    g_autofree char *qualified = demangled_name(symbol->name);
    g_autofree char *name = written_name(symbol->name, qualified);
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(NamedValue));
    /* The search for its type may read the whole program, and a bare lock needs none. */
    if ((symbol->start != address || symbol->size > PLAIN_GLOBAL_BYTES) &&
        !symbol->module->is_system) {
        Value value = frame_global(frame ? frame : &(Frame){program}, arena, qualified);
        g_array_append_vals(variables, &(NamedValue){name, value}, 1);
    }
    ObjectName found = object_name_from(names, variables, address, type);
    if (found.name) {
        return found;
    }
    return (ObjectName){symbol->start == address
                            ? arena_string(arena, name)
                            : arena_printf(arena, "%s+%" PRIu64, name, address - symbol->start),
                        address};
}

static void list_statics(const Frame *frame, Arena *arena, Dwarf_Die *scope, int depth,
                         GArray *statics) {
    FOR_EACH_CHILD(child, scope) {
        if (dwarf_tag(&child) == DW_TAG_variable && dwarf_diename(&child) &&
            die_is_static(&child)) {
            g_array_append_vals(
                statics, &(NamedValue){dwarf_diename(&child), frame_value_of(frame, arena, &child)},
                1);
        } else if (dwarf_tag(&child) == DW_TAG_namespace && depth < POINTER_LIMIT &&
                   !die_name_begins(&child, "std")) {
            list_statics(frame, arena, &child, depth + 1, statics);
        }
    }
}

ObjectName object_name_from_unit(ObjectNames *names, const Frame *frame, Address address,
                                 const Type *type) {
    DebugInfo *info = module_debug_info(frame->module);
    Dwarf_Die unit;
    if (!info || !units_root_at(info, frame->site - frame->module->bias, &unit)) {
        return (ObjectName){0};
    }
    GArray *statics = g_hash_table_lookup(names->statics, unit.addr);
    if (!statics) {
        statics = g_array_new(false, false, sizeof(NamedValue));
        list_statics(&(Frame){frame->program, frame->module}, context_arena(names->context), &unit,
                     0, statics);
        g_hash_table_insert(names->statics, unit.addr, statics);
    }
    return object_name_from(names, statics, address, type);
}
