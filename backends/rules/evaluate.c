#include "rules/evaluate.h"

#include "base/spelling.h"

#include <inttypes.h>
#include <string.h>

static const char *blame(const Bindings *bindings, const Expression *step, const char *error) {
    return error ? arena_printf(bindings->reader.arena, "%s: %s", step->text, error) : NULL;
}

static Value find_variable(const Bindings *bindings, const char *name) {
    const ValueReader *reader = &bindings->reader;
    Debuggee *debuggee = reader->debuggee;
    if (bindings->item && strcmp(name, LIST_ITEM) == 0) {
        return *bindings->item;
    }
    Value local = debuggee->ops->frame_variable(debuggee, reader->arena, bindings->thread,
                                                bindings->frame, name);
    if (!local.error) {
        return local;
    }
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(NamedValue));
    debuggee->ops->frame_variables(debuggee, reader->arena, bindings->thread, bindings->frame,
                                   variables);
    g_autofree const char **names = g_new0(const char *, variables->len + 1);
    for (guint i = 0; i < variables->len; i++) {
        names[i] = g_array_index(variables, NamedValue, i).name;
    }
    if (g_strv_contains(names, name)) { /* a global must not stand in for a lost local */
        return local;
    }
    Value global = debuggee->ops->global_variable(debuggee, reader->arena, name);
    if (!global.error) {
        return global;
    }
    g_autofree char *hint = spelling_hint(name, names);
    return value_failed(reader, "no such variable%s", hint);
}

static Value find_member(const ValueReader *reader, Value owner, const char *name) {
    Value member = value_member(reader, owner, name);
    Value whole = member.error ? value_dynamic(reader, owner) : member;
    if (!member.error || whole.error) {
        return member;
    }
    /* A syntax tree is held by pointers to its base class. */
    member = value_member(reader, whole, name);
    if (!member.error) {
        return member;
    }
    uint32_t count = 0;
    const Member *members =
        reader->debuggee->ops->type_members(reader->debuggee, whole.type, &count);
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = members[i].name;
    }
    g_autofree char *hint = spelling_hint(name, names);
    return value_failed(reader, "%s%s", member.error, hint);
}

static Value take_step(const Bindings *bindings, const Expression *step, Value from) {
    switch (step->kind) {
    case EXPRESSION_VARIABLE:
        return find_variable(bindings, step->word);
    case EXPRESSION_MEMBER:
        return find_member(&bindings->reader, from, step->word);
    case EXPRESSION_INDEX:
        return value_index(&bindings->reader, from, (uint64_t)step->number);
    case EXPRESSION_DEREFERENCE:
        return value_dereference(&bindings->reader, from);
    default:
        return (Value){.error = "not a path to a variable"};
    }
}

Value evaluate_object(const Bindings *bindings, const Expression *path) {
    Value from = path->left ? evaluate_object(bindings, path->left) : (Value){0};
    if (from.error) {
        return from;
    }
    Value value = take_step(bindings, path, from);
    return value.error ? value_failed(&bindings->reader, "%s: %s", path->text, value.error) : value;
}

Value evaluate_scalar(const Bindings *bindings, const Expression *path) {
    Value value = evaluate_object(bindings, path);
    if (value.error) {
        return value;
    }
    if (g_str_has_suffix(value.type->name, "&")) {
        value = value_dereference(&bindings->reader, value);
        value.error = blame(bindings, path, value.error);
    }
    return value_raw_pointer(&bindings->reader, value);
}

IntegerValue evaluate_integer(const Bindings *bindings, const Expression *path) {
    if (path->kind == EXPRESSION_NUMBER) {
        return (IntegerValue){.value = (uint64_t)path->number};
    }
    Value value = evaluate_scalar(bindings, path);
    IntegerValue integer = value_integer(&bindings->reader, value);
    integer.error = value.error ? value.error : blame(bindings, path, integer.error);
    return integer;
}

static TextValue evaluate_slice(const Bindings *bindings, const Expression *slice) {
    const ValueReader *reader = &bindings->reader;
    Value start = evaluate_object(bindings, slice->left);
    IntegerValue length = evaluate_integer(bindings, slice->right);
    if (start.error || length.error) {
        return (TextValue){.error = start.error ? start.error : length.error};
    }
    Value first = value_index(reader, start, 0);
    TextValue text = length.value == 0 ? (TextValue){.text = ""}
                     : first.error
                         ? (TextValue){.error = first.error}
                         : value_text_at(reader, first.address, length.value, VALUE_TEXT_LIMIT);
    text.error = blame(bindings, slice, text.error);
    return text;
}

static TextValue text_of(const char *text) {
    return (TextValue){.text = text, .length = strlen(text)};
}

static TextValue text_of_value(const ValueReader *reader, Value value) {
    if (value.type->kind != TYPE_INTEGER && value.type->kind != TYPE_ENUM) {
        return value_text(reader, value, VALUE_TEXT_LIMIT);
    }
    if (value.type->kind == TYPE_ENUM) {
        return value_enum_name(reader, value);
    }
    IntegerValue number = value_integer(reader, value);
    if (number.error) {
        return (TextValue){.error = number.error};
    }
    return text_of(value.type->is_signed
                       ? arena_printf(reader->arena, "%" PRId64, (int64_t)number.value)
                       : arena_printf(reader->arena, "%" PRIu64, number.value));
}

TextValue evaluate_text(const Bindings *bindings, const Expression *path) {
    if (path->kind == EXPRESSION_STRING || path->kind == EXPRESSION_NUMBER) {
        /* Copied, since a frame outlives the rules when they are read again. */
        return text_of(arena_string(bindings->reader.arena, path->word ? path->word : path->text));
    }
    if (path->kind == EXPRESSION_SLICE) {
        return evaluate_slice(bindings, path);
    }
    Value value = evaluate_scalar(bindings, path);
    if (value.error) {
        return (TextValue){.error = value.error};
    }
    TextValue text = text_of_value(&bindings->reader, value);
    text.error = blame(bindings, path, text.error);
    return text;
}
