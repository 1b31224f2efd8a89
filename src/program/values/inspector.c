#include "program/values/inspector.h"

#include "program/values/dynamic_type.h"
#include "program/values/object_model.h"
#include "program/values/scalar_text.h"

#include <inttypes.h>

enum {
    WRAPPER_LIMIT = 12,
};

typedef struct {
    ValueReader reader;
    Value value;
} Shown;

struct Inspector {
    GArray *shown;
    uint64_t first_handle;
};

Inspector *inspector_new(void) {
    return g_memdup2(&(Inspector){g_array_new(FALSE, FALSE, sizeof(Shown)), 1}, sizeof(Inspector));
}

void inspector_free(Inspector *inspector) {
    g_array_unref(inspector->shown);
    g_free(inspector);
}

void inspector_reset(Inspector *inspector) {
    inspector->first_handle += inspector->shown->len;
    g_array_set_size(inspector->shown, 0);
}

bool inspector_find(const Inspector *inspector, uint64_t handle, ValueReader *reader,
                    Value *value) {
    uint64_t index = handle - inspector->first_handle;
    if (index < inspector->shown->len) {
        *reader = g_array_index(inspector->shown, Shown, index).reader;
        *value = g_array_index(inspector->shown, Shown, index).value;
    }
    return index < inspector->shown->len;
}

/* What its children are parts of: past references and wrappers, which its summary passes too. */
static Value opened(const ValueReader *reader, Value value) {
    for (int i = 0; i < WRAPPER_LIMIT && !value.error; i++) {
        ContentsKind kind = value_contents(reader, value).kind;
        if (kind != CONTENTS_HELD && kind != CONTENTS_POINTER && !value.type->is_reference) {
            break;
        }
        value = value_whole_object(reader, value_dereference(reader, value));
    }
    return value_variant(reader, value);
}

static GArray *attributes_of(Value object) {
    GArray *attributes = g_array_new(FALSE, FALSE, sizeof(NamedValue));
    value_model(object)->attributes(object, attributes);
    return attributes;
}

static uint32_t count_parts(const ValueReader *reader, Value value) {
    Contents contents = value_contents(reader, value);
    if (value.error || contents.first.error) {
        return 0;
    }
    if (contents.kind != CONTENTS_NONE) {
        bool is_string = contents.kind == CONTENTS_TEXT && !contents.ends_at_zero;
        return is_string ? 0 : (uint32_t)MIN(contents.count, CONTENTS_LIMIT);
    }
    if (value_model(value)) {
        g_autoptr(GArray) attributes = attributes_of(value);
        return attributes->len;
    }
    uint32_t count = 0;
    uint32_t shown = 0;
    for (const Member *member = type_members(value.type, &count); count > 0; member++, count--) {
        shown += summary_shows_member(member);
    }
    return shown;
}

static bool points_to_object(const ValueReader *reader, Value value) {
    TypeKind target = value.error || !value.type || value.type->kind != TYPE_POINTER
                          ? TYPE_OTHER
                          : type_target_kind(value.type);
    return target != TYPE_OTHER && target != TYPE_FUNCTION && value_integer(reader, value).value;
}

const char *inspector_type_name(const ValueReader *reader, Value value) {
    if (value_model(value)) {
        return value_model(value)->type_name(value);
    }
    if (points_to_object(reader, value) && type_target_kind(value.type) == TYPE_STRUCT &&
        has_vtable_at(reader->program, value_integer(reader, value).value)) {
        const Type *whole = value_whole_object(reader, value_pointee(reader, value)).type;
        if (whole != type_target(value.type)) {
            return arena_printf(reader->arena, "%s %c", type_declared_name(whole),
                                value.type->is_reference ? '&' : '*');
        }
    }
    return value.type ? type_declared_name(value.type) : "";
}

static const char *hexadecimal(const ValueReader *reader, Value value) {
    Wide bits = 0;
    if (value.error || (value.type->kind != TYPE_INTEGER && value.type->kind != TYPE_ENUM) ||
        value_bits(reader, value, &bits)) {
        return NULL;
    }
    g_autoptr(GString) text = g_string_new("0x");
    uint64_t spare = (sizeof bits - MIN(value.type->size, sizeof bits)) * 8;
    scalar_append_integer(text, bits << spare >> spare, false, 16);
    return arena_string(reader->arena, text->str);
}

Variable inspector_describe(Inspector *inspector, const ValueReader *reader,
                            const NamedValue *named) {
    Value value = named->value;
    Program *program = reader->program;
    Summary summary = named->text
                          ? (Summary){summary_cut(reader->arena, named->text), !!value.error}
                          : summary_of(reader, value, SUMMARY_BRIEF);
    Variable variable = {
        .name = summary_cut(reader->arena, named->name),
        .type = summary_cut(reader->arena, named->type_name ? named->type_name
                                                            : inspector_type_name(reader, value)),
        .value = summary.text,
        .unavailable = summary.is_unavailable,
        .out_of_scope = named->out_of_scope,
        .has_children = named->handle != 0,
        .handle = named->handle,
    };
    if (named->text || summary.is_unavailable) {
        return variable;
    }
    Value inside = opened(reader, value);
    NamedValue formatted = {0};
    if (!inside.error && !value_model(inside) && program->source->format &&
        program->source->format(program->target, reader, &inside, &formatted) && formatted.handle) {
        variable.handle = formatted.handle;
        variable.has_children = true;
        return variable;
    }
    variable.hex = hexadecimal(reader, value_plain(reader, inside));
    variable.child_count = count_parts(reader, inside);
    variable.has_children = variable.child_count > 0 || points_to_object(reader, inside);
    variable.handle = inspector->first_handle + inspector->shown->len;
    g_array_append_vals(inspector->shown, &(Shown){*reader, value}, 1);
    return variable;
}

typedef struct {
    Inspector *inspector;
    ValueReader reader;
    uint64_t first;
    uint64_t end;
    GArray *variables;
} Listing;

static void add_child(const Listing *listing, const char *name, Value value) {
    Variable child =
        inspector_describe(listing->inspector, &listing->reader, &(NamedValue){name, value});
    g_array_append_val(listing->variables, child);
}

/* A map's element is named by its key, as a path would name it, unless only its pair can show that.
 */
static void list_elements(const Listing *listing, Contents contents) {
    const ValueReader *reader = &listing->reader;
    contents_seek(reader, &contents, listing->first);
    while (contents.index < MIN(contents.count, listing->end)) {
        uint64_t index = contents.index;
        Element element = contents_next(reader, &contents);
        bool has_key =
            contents.kind == CONTENTS_MAP && !element.key.error &&
            (!element.pair.type || count_parts(reader, opened(reader, element.key)) == 0);
        g_autofree char *name =
            has_key ? g_strdup_printf("[%s]", summary_of(reader, element.key, SUMMARY_BRIEF).text)
                    : g_strdup_printf("[%" PRId64 "]", contents_index_at(&contents, index));
        add_child(listing, name, !has_key && element.pair.type ? element.pair : element.value);
        if (contents.first.error) {
            break;
        }
    }
}

static void list_members(const Listing *listing, Value value) {
    uint32_t count = 0;
    uint64_t index = 0;
    for (const Member *member = type_members(value.type, &count); count > 0; member++, count--) {
        bool is_shown = summary_shows_member(member);
        index += is_shown;
        if (is_shown && index > listing->first && index <= listing->end) {
            const char *name = member->is_base ? type_declared_name(member->type)
                               : *member->name ? summary_member_name(member)
                                               : "(anonymous)";
            add_child(listing, name, value_of_member(&listing->reader, value, member));
        }
    }
}

static void list_attributes(const Listing *listing, Value object) {
    g_autoptr(GArray) attributes = attributes_of(object);
    for (uint64_t i = listing->first; i < MIN(attributes->len, listing->end); i++) {
        const NamedValue *attribute = &g_array_index(attributes, NamedValue, i);
        add_child(listing, attribute->name, attribute->value);
    }
}

void inspector_children(Inspector *inspector, uint64_t handle, uint32_t first, uint32_t count,
                        GArray *variables) {
    Listing listing = {inspector, .first = first, (uint64_t)first + count, variables};
    const ValueReader *reader = &listing.reader;
    Value value;
    if (!inspector_find(inspector, handle, &listing.reader, &value)) {
        return;
    }
    value = opened(reader, value);
    if (points_to_object(reader, value)) {
        Value pointee = value_whole_object(reader, value_pointee(reader, value));
        value = opened(reader, pointee);
        if (count_parts(reader, value) == 0 && first == 0) {
            add_child(&listing, "*", pointee);
        }
    }
    Contents contents = value_contents(reader, value);
    if (count_parts(reader, value) > 0 && contents.kind != CONTENTS_NONE) {
        list_elements(&listing, contents);
    } else if (contents.kind == CONTENTS_NONE) {
        (value_model(value) ? list_attributes : list_members)(&listing, value);
    }
}
