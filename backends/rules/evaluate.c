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

/* A C++ reference stands for what it refers to, and a smart pointer for the pointer inside. */
static Value evaluate_scalar(const Bindings *bindings, const Expression *path) {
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

static IntegerValue integer_of(const Bindings *bindings, const Expression *path, Value value) {
    IntegerValue integer = value_integer(&bindings->reader, value);
    integer.error = value.error ? value.error : blame(bindings, path, integer.error);
    return integer;
}

IntegerValue evaluate_integer(const Bindings *bindings, const Expression *path) {
    if (path->kind == EXPRESSION_NUMBER) {
        return (IntegerValue){.value = (uint64_t)path->number};
    }
    return integer_of(bindings, path, evaluate_scalar(bindings, path));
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

/* Whether a bare word is a constant of C or, beside an enum, one of its enumerators. */
static bool find_constant(Debuggee *debuggee, const Type *beside, const char *word,
                          uint64_t *value) {
    static const char *const constants[] = {"NULL", "nullptr", "false", "true", NULL};
    if (g_strv_contains(constants, word)) {
        *value = strcmp(word, "true") == 0;
        return true;
    }
    uint32_t count = 0;
    const Enumerator *enumerators = beside && beside->kind == TYPE_ENUM
                                        ? debuggee->ops->type_enumerators(debuggee, beside, &count)
                                        : NULL;
    const char *bare = strrchr(word, ':') ? strrchr(word, ':') + 1 : word;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(enumerators[i].name, bare) == 0) {
            *value = (uint64_t)enumerators[i].value;
            return true;
        }
    }
    return false;
}

/* Like strcmp. */
static IntegerValue order_as_integers(const Bindings *bindings, const Expression *comparison) {
    const Expression *right = comparison->right;
    IntegerValue a = evaluate_integer(bindings, comparison->left);
    IntegerValue b = {0};
    if (a.error) {
        return a;
    }
    if (right->kind != EXPRESSION_VARIABLE ||
        !find_constant(bindings->reader.debuggee, evaluate_scalar(bindings, comparison->left).type,
                       right->word, &b.value)) {
        b = evaluate_integer(bindings, right);
    }
    int order = ((int64_t)a.value > (int64_t)b.value) - ((int64_t)a.value < (int64_t)b.value);
    return (IntegerValue){b.error, (uint64_t)order};
}

static IntegerValue order_as_texts(const Bindings *bindings, const Expression *comparison) {
    TextValue a = evaluate_text(bindings, comparison->left);
    TextValue b = evaluate_text(bindings, comparison->right);
    return (IntegerValue){a.error ? a.error : b.error, (uint64_t)g_strcmp0(a.text, b.text)};
}

static bool is_text(const Expression *operand) {
    return operand->kind == EXPRESSION_STRING || operand->kind == EXPRESSION_SLICE;
}

static IntegerValue compare(const Bindings *bindings, const Expression *comparison) {
    IntegerValue result = is_text(comparison->left) || is_text(comparison->right)
                              ? order_as_texts(bindings, comparison)
                              : order_as_integers(bindings, comparison);
    int64_t order = (int64_t)result.value;
    const char *sign = order < 0 ? "<" : order > 0 ? ">" : "=";
    bool holds =
        strcmp(comparison->word, "!=") == 0 ? order != 0 : !!strstr(comparison->word, sign);
    return (IntegerValue){result.error, !result.error && holds};
}

IntegerValue evaluate_condition(const Bindings *bindings, const Expression *condition) {
    IntegerValue result;
    switch (condition->kind) {
    case EXPRESSION_COMPARISON:
        return compare(bindings, condition);
    case EXPRESSION_NOT:
        result = evaluate_condition(bindings, condition->left);
        return (IntegerValue){result.error, !result.error && !result.value};
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        result = evaluate_condition(bindings, condition->left);
        return result.error || result.value == (condition->kind == EXPRESSION_OR)
                   ? result
                   : evaluate_condition(bindings, condition->right);
    default:
        result = evaluate_integer(bindings, condition);
        return (IntegerValue){result.error, result.value != 0};
    }
}
