#include "python/values.h"

#include "python/frames.h"
#include "python/items.h"
#include "python/operators.h"
#include "python/repr.h"

enum {
    ATTRIBUTE_LIMIT = 10 * 1000,
};

static const char *spell(Value object, GString *text, size_t limit) {
    return repr_append(python_of(object), text, object.address, limit);
}

static const char *name_of_type(Value object) {
    return class_of(python_of(object), object.address)->name;
}

static Element next_element(G_GNUC_UNUSED const ValueReader *reader, Contents *contents) {
    Python *python = python_of(contents->first);
    Items items = items_of(python, contents->first.address);
    items.taken = contents->index;
    items.place = contents->index ? contents->offset : items.place;
    items.node = contents->index ? contents->node : items.node;
    if (!items_next(python, &items)) {
        Value failed = {items.error ?: "it is damaged", python->object_type};
        return (Element){failed, failed};
    }
    contents->offset = items.place;
    contents->node = items.node;
    return (Element){value_at(python->object_type, items.value),
                     value_at(python->object_type, items.key)};
}

static Contents elements(Value object) {
    Items items = items_of(python_of(object), object.address);
    if (!kind_has_items(items.kind)) {
        return (Contents){CONTENTS_NONE};
    }
    object.error = items.error;
    return (Contents){kind_has_keys(items.kind) ? CONTENTS_MAP : CONTENTS_LIST, object, items.count,
                      .step = next_element, .is_linked = items.kind > KIND_LIST};
}

/* Such as `__builtins__`, which every module has. */
static bool is_special(const char *name) {
    return g_str_has_prefix(name, "__") && g_str_has_suffix(name, "__");
}

static void attributes(Value object, GArray *named) {
    Python *python = python_of(object);
    Kind kind = kind_of(python, object.address);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Attribute));
    const char *error = attributes_list(python, object.address, ATTRIBUTE_LIMIT, all);
    if (kind == KIND_EXCEPTION) {
        Address arguments = python_word(python, object.address + python->at.exception_arguments);
        g_array_prepend_vals(all, &(Attribute){"args", arguments}, 1);
    }
    for (guint i = 0; i < all->len; i++) {
        const Attribute *attribute = &g_array_index(all, Attribute, i);
        NamedValue row = {attribute->name, value_at(object.type, attribute->value)};
        g_array_append_vals(named, &row, !is_special(row.name));
    }
    error = all->len >= ATTRIBUTE_LIMIT ? "only the first 10,000 are listed" : error;
    g_array_append_vals(named, &(NamedValue){"...", {error, object.type}}, error != NULL);
}

static Value member(const ValueReader *reader, Value object, const char *name) {
    Python *python = python_of(object);
    const Class *class = class_of(python, object.address);
    Address value = attribute_of(python, object.address, name);
    if (!value && class->kind == KIND_EXCEPTION && g_str_equal(name, "args")) {
        value = python_word(python, object.address + python->at.exception_arguments);
    }
    Items fields = items_of(
        python, class->kind == KIND_TUPLE ? class_attribute(python, class->address, "_fields") : 0);
    while (!value && items_next(python, &fields)) {
        value = object_is_text(python, fields.value, name)
                    ? tuple_item(python, object.address, fields.taken - 1)
                    : 0;
    }
    if (!value) {
        value = class_attribute(python, class->kind == KIND_TYPE ? object.address : class->address,
                                name);
        /* A property's value is whatever its code makes. */
        Address type = class_of(python, value)->address;
        bool is_computed = python_word(python, type + python->at.type_getter) &&
                           kind_of(python, value) != KIND_FUNCTION;
        if (value && is_computed && class->kind != KIND_TYPE) {
            return value_failed(reader, "%s is unset, or only a call could give it", name);
        }
    }
    if (value) {
        return value_at(object.type, value);
    }
    Value failed = value_failed(reader, "this %s stores no attribute %s", class->name, name);
    failed.misuse = MISUSE_OF_NAME;
    return failed;
}

const Type *values_new_type(Python *python) {
    ObjectModel model = {spell,  name_of_type,    elements,          attributes,
                         member, operators_plain, operators_operate, python};
    return type_new(python->arena,
                    (Type){.objects = arena_copy(python->arena, &model, sizeof model)}, "object");
}

void values_list_variables(Python *python, const LogicalFrame *logical, GArray *variables) {
    PythonFrame frame = frames_read(python, logical->address);
    g_autoptr(GArray) locals = g_array_new(false, false, sizeof(Local));
    frames_list_locals(python, &frame, locals);
    for (guint i = 0; i < locals->len; i++) {
        const Local *local = &g_array_index(locals, Local, i);
        Kind kind = kind_of(python, local->value);
        bool is_definition = !(frame.code->flags & CODE_IS_FUNCTION) &&
                             (kind == KIND_MODULE || kind == KIND_TYPE || kind == KIND_FUNCTION ||
                              kind == KIND_BUILTIN);
        /* An unbound one is not shown, but hides a global of its name. */
        NamedValue row = {
            local->name,
            {local->value ? NULL : NOT_MADE_YET, python->object_type, local->value},
            local->is_parameter,
            .is_artificial =
                !local->value || is_definition || *local->name == '.' || is_special(local->name),
            .out_of_scope = !local->value,
        };
        g_array_append_val(variables, row);
    }
}

Value values_outer_name(Python *python, const ValueReader *reader, const LogicalFrame *logical,
                        const char *name) {
    PythonFrame frame = frames_read(python, logical->address);
    Address value = frame.code ? frames_global(python, &frame, name) : 0;
    /* The evaluator's own names for them. */
    if (!value && frame.code && (g_str_equal(name, "true") || g_str_equal(name, "false"))) {
        value = frames_global(python, &frame, *name == 't' ? "True" : "False");
    }
    Value found = value ? value_at(python->object_type, value)
                        : value_failed(reader, "the name %s is not defined", name);
    found.misuse = value ? MISUSE_NONE : MISUSE_OF_NAME;
    return found;
}
