#include "dwarf/inspector.h"

#include "program/die_names.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* A damaged length must not make a list without end. */
    ELEMENT_LIMIT = 1 << 24,
};

struct Inspector {
    SummaryHook *hook;
    DieNames *names;
    GArray *parents; /* DwarfObject; a handle is an index plus one */
};

Inspector *inspector_new(SummaryHook *hook) {
    Inspector *inspector = g_new(Inspector, 1);
    *inspector = (Inspector){hook, die_names_new(), g_array_new(FALSE, FALSE, sizeof(DwarfObject))};
    return inspector;
}

void inspector_free(Inspector *inspector) {
    die_names_free(inspector->names);
    g_array_unref(inspector->parents);
    g_free(inspector);
}

void inspector_reset(Inspector *inspector) {
    g_array_set_size(inspector->parents, 0);
}

static const char *cut_to_limit(Arena *arena, const char *text) {
    bool fits = strlen(text) <= VARIABLE_TEXT_LIMIT;
    return arena_printf(arena, "%.*s%s", VARIABLE_TEXT_LIMIT, text, fits ? "" : "...");
}

static bool is_pointer(const DwarfObject *object) {
    Dwarf_Die type;
    int tag = object_bare_type(object, &type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type;
}

/* The struct that holds the members: of a Rust enum, its variant. */
static DwarfObject unwrapped(const DwarfObject *object) {
    return object_has_variants(object) ? object_variant(object) : *object;
}

static bool has_parts(const DwarfObject *object) {
    Sequence sequence;
    if (object_sequence(object, &sequence)) {
        return !sequence.first.error && sequence.length > 0;
    }
    DwarfObject holder = unwrapped(object);
    Dwarf_Die type;
    return !holder.error && object_bare_type(&holder, &type) &&
           die_first_child(&type, DW_TAG_member, &type);
}

static bool has_children(const DwarfObject *object) {
    if (!is_pointer(object)) {
        return has_parts(object);
    }
    DwarfObject pointee = object_pointee(object);
    Dwarf_Die type;
    return !pointee.error && pointee.address != 0 &&
           object_bare_type(&pointee, &type) != DW_TAG_subroutine_type;
}

static const char *hexadecimal(Arena *arena, const DwarfObject *object) {
    Dwarf_Die type;
    uint64_t number;
    if (object_bare_type(object, &type) != DW_TAG_base_type ||
        die_number(&type, DW_AT_encoding, 0) == DW_ATE_float || object_number(object, &number)) {
        return NULL;
    }
    uint64_t size = die_type_size(&type);
    if (size < sizeof number) {
        number &= (UINT64_C(1) << size * 8) - 1;
    }
    return arena_printf(arena, "0x%" PRIx64, number);
}

static const char *type_name(Inspector *inspector, Arena *arena, DwarfObject object) {
    g_autoptr(GString) name =
        g_string_new(die_type_name(inspector->names, object.type.addr ? &object.type : NULL));
    /* A row of int[2][3] is an int[3]. */
    for (uint32_t i = 0; i < object.dimension && strchr(name->str, '['); i++) {
        const char *bracket = strchr(name->str, '[');
        g_string_erase(name, bracket - name->str,
                       (gssize)MIN(strcspn(bracket, "]") + 1, strlen(bracket)));
    }
    return cut_to_limit(arena, name->str);
}

Variable inspector_describe(Inspector *inspector, Arena *arena, const char *name,
                            const DwarfObject *object) {
    g_autoptr(GString) value = g_string_new(NULL);
    const char *error = summary_append(value, object, inspector->hook);
    Variable variable = {
        .name = cut_to_limit(arena, name),
        .type = type_name(inspector, arena, *object),
        .value = cut_to_limit(arena, value->str),
        .hex = hexadecimal(arena, object),
        .unavailable = error != NULL,
        .has_children = !error && has_children(object),
    };
    if (variable.has_children) {
        g_array_append_vals(inspector->parents, object, 1);
        variable.handle = inspector->parents->len;
        Sequence sequence;
        DwarfObject holder = is_pointer(object) ? object_pointee(object) : *object;
        if (object_sequence(&holder, &sequence) && !sequence.first.error) {
            variable.child_count = (uint32_t)MIN(sequence.length, ELEMENT_LIMIT);
        }
    }
    return variable;
}

typedef struct {
    Inspector *inspector;
    Arena *arena;
    uint64_t first;
    uint64_t end;
    GArray *variables;
} Listing;

static void list_child(Listing *listing, uint64_t index, const char *name, DwarfObject child) {
    if (index >= listing->first && index < listing->end) {
        Variable variable = inspector_describe(listing->inspector, listing->arena, name, &child);
        g_array_append_val(listing->variables, variable);
    }
}

static void list_parts(Listing *listing, const DwarfObject *object) {
    Sequence sequence;
    if (object_sequence(object, &sequence)) {
        uint64_t end = MIN(listing->end, MIN(sequence.length, ELEMENT_LIMIT));
        for (uint64_t index = listing->first; index < end; index++) {
            g_autofree char *name = g_strdup_printf("[%" PRIu64 "]", index);
            list_child(listing, index, name, sequence_element(&sequence, index));
        }
        return;
    }
    DwarfObject holder = unwrapped(object);
    Dwarf_Die type;
    uint64_t index = 0;
    if (object_bare_type(&holder, &type)) {
        FOR_EACH_CHILD(member, &type) {
            if (die_is_data_member(&member)) {
                list_child(listing, index++, summary_member_name(&member),
                           object_member_at(&holder, &member));
            }
        }
    }
}

static bool find_parent(const Inspector *inspector, uint64_t handle, DwarfObject *parent) {
    if (handle == 0 || handle > inspector->parents->len) {
        return false;
    }
    *parent = g_array_index(inspector->parents, DwarfObject, handle - 1);
    return true;
}

void inspector_children(Inspector *inspector, Arena *arena, uint64_t handle, uint32_t first,
                        uint32_t count, GArray *variables) {
    DwarfObject parent;
    if (!find_parent(inspector, handle, &parent)) {
        return;
    }
    Listing listing = {inspector, arena, first, (uint64_t)first + count, variables};
    if (!is_pointer(&parent)) {
        list_parts(&listing, &parent);
        return;
    }
    DwarfObject pointee = object_pointee(&parent);
    if (has_parts(&pointee)) {
        list_parts(&listing, &pointee);
    } else {
        list_child(&listing, 0, "*", pointee);
    }
}

bool inspector_pointee(Inspector *inspector, Arena *arena, uint64_t handle, Variable *pointee) {
    DwarfObject parent;
    if (!find_parent(inspector, handle, &parent) || !is_pointer(&parent)) {
        return false;
    }
    DwarfObject object = object_pointee(&parent);
    *pointee = inspector_describe(inspector, arena, "*", &object);
    return true;
}
