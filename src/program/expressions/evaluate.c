#include "program/expressions/evaluate.h"

#include "program/dwarf/type_names.h"
#include "program/expressions/operators.h"
#include "program/values/object_model.h"
#include "program/values/summary.h"

#include <string.h>

enum {
    COMPARED_TEXT_LIMIT = 1 << 20,
};

static Value for_compiler(const char *why) {
    return (Value){why, .misuse = MISUSE_OF_TYPE};
}

static Value value_of_text(const ValueReader *reader, TextValue text) {
    return text.error ? (Value){text.error}
                      : value_of_bytes(
                            reader->arena,
                            type_new_array(reader->arena, basic_type("char"), text.length, true),
                            text.text, text.length);
}

static bool has_enumerator(const Type *type, const char *name) {
    uint32_t count = 0;
    const Enumerator *enumerators = type_enumerators(type, &count);
    while (count > 0 && !g_str_equal(enumerators[count - 1].name, name)) {
        count--;
    }
    return count > 0;
}

static Value constant(const ValueReader *reader, const Expression *literal, const Type *beside) {
    bool is_beside_text = beside && beside->kind != TYPE_INTEGER && beside->kind != TYPE_FLOAT &&
                          (beside->kind != TYPE_ENUM || has_enumerator(beside, literal->word));
    if (literal->kind == EXPRESSION_FLOAT) {
        /* In Rust a constant takes the type that it needs. */
        bool adapts = beside && beside->is_rust && beside->kind == TYPE_FLOAT;
        return value_of_float(
            reader,
            adapts ? beside : basic_type(g_str_equal(literal->word, "f") ? "float" : "double"),
            g_ascii_strtod(literal->text, NULL));
    }
    if (literal->kind == EXPRESSION_STRING ||
        (literal->kind == EXPRESSION_CHARACTER && is_beside_text)) {
        return value_of_text(reader, (TextValue){NULL, literal->word, literal->number});
    }
    if (literal->kind == EXPRESSION_CHARACTER) {
        return literal->number == 1
                   ? value_of_integer(reader,
                                      beside && beside->size == 1 && beside->kind == TYPE_INTEGER &&
                                              !beside->is_boolean && *literal->word & 0x80
                                          ? beside
                                          : basic_type("char"),
                                      (uint8_t)*literal->word)
                   : value_of_integer(reader, basic_type("unsigned"),
                                      g_utf8_get_char(literal->word));
    }
    bool is_unsigned = strpbrk(literal->word, "uU") || literal->number > INT64_MAX;
    bool is_long =
        strpbrk(literal->word, "lL6z") || literal->number > (is_unsigned ? UINT32_MAX : INT32_MAX);
    return value_of_integer(reader,
                            basic_type(is_long       ? is_unsigned ? "size_t" : "long"
                                       : is_unsigned ? "unsigned"
                                                     : "int"),
                            literal->number);
}

static bool is_text(const ValueReader *reader, Value value) {
    Contents contents = value_contents(reader, value_unwrapped(reader, value));
    return contents.kind == CONTENTS_TEXT && !contents.ends_at_zero;
}

static TextValue text_of(const ValueReader *reader, Value value, size_t limit) {
    Value bare = value_unwrapped(reader, value);
    if (bare.error || (bare.type->kind != TYPE_INTEGER && bare.type->kind != TYPE_ENUM &&
                       !bare.type->has_variants)) {
        return value_text_start(reader, value, limit);
    }
    if (bare.type->kind != TYPE_INTEGER) {
        return value_enum_name(reader, bare);
    }
    Value number = operator_unary(reader, "+", bare);
    const char *digits = summary_of(reader, number, SUMMARY_BRIEF).text;
    return (TextValue){number.error, digits, strlen(digits)};
}

/* No more of one is read than the other has, and a letter. */
static Value compare_texts(const ValueReader *reader, const char *word, Value left, Value right) {
    TextValue b = text_of(reader, right, COMPARED_TEXT_LIMIT);
    TextValue a = text_of(reader, left, b.error ? 0 : b.length + 1);
    if (a.error || b.error || (a.is_cut && b.is_cut)) {
        return (Value){a.error ? a.error : b.error ? b.error : "the texts are too long to compare"};
    }
    int order = memcmp(a.text, b.text, MIN(a.length, b.length));
    order = order ? order : (a.length > b.length) - (a.length < b.length);
    return word ? operator_of_order(reader, word, order)
                : value_of_integer(reader, basic_type("int"), (Wide)((order > 0) - (order < 0)));
}

/* What the language of a script's objects makes of an operator; else an empty value. */
static Value by_model(const ValueReader *reader, const char *word, Value left, Value right) {
    const ObjectModel *model = value_model(left) ?: value_model(right);
    return model && !left.error && !right.error ? model->operate(reader, word, left, right)
                                                : (Value){0};
}

static Value combine(const ValueReader *reader, const char *word, Value left, Value right) {
    Value result = by_model(reader, word, left, right);
    if (result.type || result.error) {
        return result;
    }
    left = value_plain(reader, left);
    right = value_plain(reader, right);
    bool has_text = operator_compares(word) && !left.error && !right.error &&
                    (is_text(reader, left) || is_text(reader, right));
    return has_text ? compare_texts(reader, word, left, right)
                    : operator_binary(reader, word, left, right);
}

static bool holds(const ValueReader *reader, Value truth) {
    return value_integer(reader, truth).value != 0;
}

/* `None`, or `Some(3)`, beside a Rust enum. The result has no type where it names no variant. */
static Value match_variant(Bindings *bindings, Value value, const Expression *pattern) {
    const ValueReader *reader = &bindings->reader;
    const Expression *name = pattern->kind == EXPRESSION_CALL ? pattern->left : pattern;
    uint32_t count = 0;
    const Variant *variant =
        value.type && name->kind == EXPRESSION_NAME ? type_variants(value.type, &count) : NULL;
    while (count > 0 && !g_str_equal(variant->member.name, name_last_component(name->word))) {
        variant++;
        count--;
    }
    Value held = count ? value_variant(reader, value) : (Value){0};
    if (!count || held.error) {
        return (Value){held.error, count ? basic_type("bool") : NULL};
    }
    bool is_held = g_str_equal(type_bare_name(held.type), variant->member.name);
    if (!is_held || name == pattern || !pattern->right) {
        return value_of_integer(reader, basic_type("bool"), is_held);
    }
    Value field = value_field(reader, held, "0");
    Value nested = match_variant(bindings, value_unwrapped(reader, field), pattern->right);
    nested = nested.type ? nested
                         : combine(reader, "==", field,
                                   evaluate_beside(bindings, pattern->right, field.type));
    nested.type = basic_type("bool");
    return nested;
}

static bool is_comparison(const Expression *expression) {
    return expression->kind == EXPRESSION_BINARY && operator_compares(expression->word);
}

/* Its language's operators apply to plain numbers too, but the parser binds them as C does. */
static Value binary_in_script(Bindings *bindings, const Expression *expression) {
    const ValueReader *reader = &bindings->reader;
    const char *word = expression->word;
    if (is_comparison(expression->left) || is_comparison(expression->right) ||
        expression_is(expression->left, "!")) {
        return value_failed(reader, "put brackets in '%s', to show what goes first",
                            expression->text);
    }
    Value any = bindings->find_outer(bindings, "true");
    Value left = evaluate_beside(bindings, expression->left, any.type);
    Value right = evaluate_beside(bindings, expression->right, any.type);
    Value result = left.error    ? (Value){left.error, .misuse = left.misuse}
                   : right.error ? (Value){right.error, .misuse = right.misuse}
                   : any.error   ? any
                                 : value_model(any)->operate(reader, word, left, right);
    return result.type || result.error ? result : combine(reader, word, left, right);
}

static Value binary(Bindings *bindings, const Expression *expression) {
    const ValueReader *reader = &bindings->reader;
    const char *word = expression->word;
    if (bindings->find_outer) {
        return binary_in_script(bindings, expression);
    }
    Value left = evaluate(bindings, expression->left);
    Value bare = value_unwrapped(reader, left);
    Value matched =
        strchr("=!", *word) ? match_variant(bindings, bare, expression->right) : (Value){0};
    if (matched.type) {
        return matched.error ? matched : operator_of_order(reader, word, !holds(reader, matched));
    }
    bool is_code = !operator_compares(word) && expression->right->kind == EXPRESSION_CHARACTER;
    Value right = evaluate_beside(bindings, expression->right, is_code ? NULL : bare.type);
    const Type *beside = value_unwrapped(reader, right).type;
    if (beside && (left.misuse || !expression->left->left)) {
        bindings->culprit = right.error ? bindings->culprit : NULL;
        left = evaluate_beside(bindings, expression->left, beside);
    }
    /* A name beside what has no known type may be one of its enumerators. */
    if (right.misuse && left.error && !left.type && expression->right->kind == EXPRESSION_NAME) {
        return left;
    }
    /* C would take the -1 of `count > -1` for the largest of numbers. */
    bool is_exact = bindings->orders_exactly ||
                    (expression_is(expression->right, "-") && !expression->right->right);
    if (is_exact && strchr("<>", *word) && operator_compares(word) && bare.type &&
        bare.type->kind == TYPE_INTEGER && bare.type->size <= sizeof(uint64_t) &&
        !is_text(reader, right)) {
        left = value_convert(reader, left, basic_type("__int128"));
    }
    return combine(reader, word, left, right);
}

static Value look_up(Bindings *bindings, Contents map, const Expression *key) {
    const ValueReader *reader = &bindings->reader;
    Value wanted = {0};
    while (map.index < map.count && !progress_cancelled(reader->program->setup.progress)) {
        Element element = contents_next(reader, &map);
        wanted = wanted.type ? wanted : evaluate_beside(bindings, key, element.key.type);
        Value is_equal = combine(reader, "==", element.key, wanted);
        if (is_equal.error || holds(reader, is_equal)) {
            return is_equal.error ? is_equal : element.value;
        }
    }
    return map.first.error ? (Value){map.first.error}
                           : value_failed(reader, "it has no key %s", key->text);
}

/* Chapel writes `A[i, j]` or `A(i, j)`. */
static Value chapel_element(Bindings *bindings, Value whole, const Expression *indices) {
    if (indices->kind == EXPRESSION_BINARY && expression_is(indices, ",")) {
        return chapel_element(bindings, chapel_element(bindings, whole, indices->left),
                              indices->right);
    }
    const ValueReader *reader = &bindings->reader;
    Value index = value_convert(reader, evaluate(bindings, indices), basic_type("long"));
    if (!whole.type || index.error) {
        return whole.type ? index : whole;
    }
    return value_index(reader, whole, value_integer(reader, index).value);
}

static Value element(Bindings *bindings, const Expression *expression) {
    const ValueReader *reader = &bindings->reader;
    Value whole = evaluate(bindings, expression->left);
    Contents contents = value_contents(reader, value_unwrapped(reader, whole));
    if (contents.kind == CONTENTS_MAP) {
        return look_up(bindings, contents, expression->right);
    }
    if (value_model(whole) && expression->kind == EXPRESSION_INDEX) {
        Value index = evaluate(bindings, expression->right);
        return index.error ? index : by_model(reader, "[]", whole, index);
    }
    if (whole.type && whole.type->is_chapel && expression->kind == EXPRESSION_INDEX) {
        return chapel_element(bindings, whole, expression->right);
    }
    Value index = value_convert(reader, evaluate(bindings, expression->right), basic_type("long"));
    if (!whole.type || index.misuse) {
        return whole.type ? index : whole;
    }
    uint64_t number = value_integer(reader, index).value;
    Value found = value_index(reader, whole, expression->kind == EXPRESSION_SLICE ? 0 : number);
    found.error = index.error && !found.misuse ? index.error : found.error;
    if (expression->kind == EXPRESSION_INDEX || whole.error || index.error ||
        (found.error && number > 0)) {
        return found;
    }
    return value_of_text(reader, value_text_at(reader, found.address, number, VALUE_TEXT_LIMIT));
}

/* The few that only read what ltui can read too. */
static Value call(Bindings *bindings, const Expression *expression) {
    static const char *const sizes[] = {"size", "len", "length", NULL};
    const ValueReader *reader = &bindings->reader;
    const Expression *callee = expression->left;
    const Expression *arguments = expression->right;
    const char *name =
        callee->kind == EXPRESSION_NAME || callee->kind == EXPRESSION_MEMBER ? callee->word : "";
    if (callee->kind == EXPRESSION_NAME && arguments && g_str_equal(name, "strcmp") &&
        expression_is(arguments, ",")) {
        Value a = evaluate(bindings, arguments->left);
        Value b = evaluate(bindings, arguments->right);
        return a.misuse ? a : b.misuse ? b : compare_texts(reader, NULL, a, b);
    }
    if (bindings->find_outer) {
        bool is_length = callee->kind == EXPRESSION_NAME && arguments && g_str_equal(name, "len");
        Value object = is_length ? evaluate(bindings, arguments) : (Value){0};
        return object.error          ? object
               : value_model(object) ? by_model(reader, "len", object, (Value){0})
                                     : (Value){"ltui calls no function of a script"};
    }
    Value named = callee->kind == EXPRESSION_NAME && arguments
                      ? bindings_find(bindings, callee->word, NULL)
                      : (Value){0};
    if (named.type && named.type->is_chapel && named.type->kind != TYPE_FUNCTION) {
        return chapel_element(bindings, named, arguments);
    }
    Value object =
        callee->kind == EXPRESSION_MEMBER ? evaluate(bindings, callee->left) : (Value){0};
    Contents contents = object.type && !arguments ? value_elements(reader, object) : (Contents){0};
    Value result = for_compiler("a call needs a compiler, and a thread of C or C++ to run in");
    if (contents.kind == CONTENTS_NONE || contents.ends_at_zero) {
        return object.misuse == MISUSE_OF_NAME ? object : result;
    }
    if (g_strv_contains(sizes, name)) {
        result = value_of_integer(reader, basic_type("size_t"), contents.count);
    } else if (g_str_equal(name, "empty") || g_str_equal(name, "is_empty")) {
        result = value_of_integer(reader, basic_type("bool"), contents.count == 0);
    } else if (!object.type->is_rust && (g_str_equal(name, "front") || g_str_equal(name, "back"))) {
        result = value_index(reader, object, *name == 'f' ? 0 : contents.count - 1);
    } else if (g_str_equal(name, "c_str")) {
        result = value_address(reader, contents.first);
    }
    result.error = result.error ? result.error : contents.first.error;
    return result;
}

/* To go from one class to another may move the pointer. */
static Value cast(Bindings *bindings, const Expression *expression) {
    const Type *type = bindings_type(bindings, expression->word);
    Value value = evaluate(bindings, expression->left);
    uint32_t count = 0;
    const Member *members = type && value.type && type_target_kind(value.type) == TYPE_STRUCT
                                ? type_members(type_target(type), &count)
                                : NULL;
    const Member *own = count ? type_members(type_target(value.type), &count) : NULL;
    if (!type || type->size == 0 || (count && (members->is_base || own->is_base))) {
        return for_compiler("this cast needs a compiler");
    }
    return value_convert(&bindings->reader, value, type);
}

static Value unary(Bindings *bindings, const Expression *expression, const Type *beside) {
    const ValueReader *reader = &bindings->reader;
    Value operand = evaluate_beside(
        bindings, expression->left,
        beside && (*expression->word == '(' || beside->kind == TYPE_FLOAT) ? beside : NULL);
    Value referred = operand.type && operand.type->is_reference && !operand.type->is_rust
                         ? value_pointee(reader, operand)
                         : operand;
    switch (*expression->word) {
    case '(':
        return operand;
    case '*':
        return value_dereference(reader, referred);
    case '&':
        return value_address(reader, referred);
    default:
        return operator_unary(reader, expression->word, value_plain(reader, operand));
    }
}

static bool is_logical(const Expression *expression) {
    return expression_is(expression, "&&") || expression_is(expression, "||") ||
           expression_is(expression, "!");
}

static Value compute(Bindings *bindings, const Expression *expression, const Type *beside) {
    if (is_logical(expression)) {
        /* A part that has run must not run again, when the whole goes to the compiler. */
        Bindings own = *bindings;
        own.compile = NULL;
        Value truth = evaluate_truth(&own, expression);
        bindings->culprit = own.culprit;
        return truth;
    }
    switch (expression->kind) {
    case EXPRESSION_NAME:
        return bindings_find(bindings, expression->word, beside);
    case EXPRESSION_MEMBER:
        return bindings_member(bindings, evaluate(bindings, expression->left), expression->word);
    case EXPRESSION_INDEX:
    case EXPRESSION_SLICE:
        return element(bindings, expression);
    case EXPRESSION_CALL:
        return call(bindings, expression);
    case EXPRESSION_CAST:
        return cast(bindings, expression);
    case EXPRESSION_UNARY:
        return unary(bindings, expression, beside);
    case EXPRESSION_BINARY:
        return strchr("?,", *expression->word) ? for_compiler("this operator needs a compiler")
                                               : binary(bindings, expression);
    case EXPRESSION_EFFECT:
        return for_compiler("an assignment needs a compiler, and a thread to run in");
    case EXPRESSION_FOREIGN:
        return for_compiler(expression->word);
    default:
        return constant(&bindings->reader, expression, beside);
    }
}

static void blame(Bindings *bindings, const Expression *expression, const char *error) {
    bindings->culprit = error && !bindings->culprit ? expression : bindings->culprit;
}

Value evaluate_beside(Bindings *bindings, const Expression *expression, const Type *beside) {
    Value value = compute(bindings, expression, beside);
    blame(bindings, expression, value.error);
    return value;
}

Value evaluate(Bindings *bindings, const Expression *expression) {
    return evaluate_beside(bindings, expression, NULL);
}

static Value truth_of_operand(Bindings *bindings, const Expression *operand) {
    const ValueReader *reader = &bindings->reader;
    Value value = evaluate(bindings, operand);
    Contents contents = value_contents(reader, value);
    /* An optional is true when it holds anything. */
    if (!value.error && contents.kind == CONTENTS_HELD && !contents.first.error &&
        type_is_std(value.type, "optional")) {
        value = value_of_integer(reader, basic_type("bool"), contents.count);
    }
    Value truth = value_model(value) ? by_model(reader, "bool", value, (Value){0})
                                     : value_convert(reader, value, basic_type("bool"));
    if (bindings->compile && truth.misuse) {
        truth = bindings->compile(bindings, operand, truth);
    }
    blame(bindings, operand, truth.error);
    return truth;
}

Value evaluate_truth(Bindings *bindings, const Expression *condition) {
    const ValueReader *reader = &bindings->reader;
    if (!is_logical(condition) && !expression_is(condition, "(")) {
        return truth_of_operand(bindings, condition);
    }
    Value left = evaluate_truth(bindings, condition->left);
    if (condition->right && bindings->tries_every_branch) {
        return left.misuse == MISUSE_OF_NAME ? left : evaluate_truth(bindings, condition->right);
    }
    if (left.error || expression_is(condition, "(")) {
        return left;
    }
    return !condition->right ? value_of_integer(reader, left.type, !holds(reader, left))
           : holds(reader, left) == expression_is(condition, "||")
               ? left
               : evaluate_truth(bindings, condition->right);
}

IntegerValue evaluate_integer(Bindings *bindings, const Expression *expression) {
    const ValueReader *reader = &bindings->reader;
    Value value = value_unwrapped(reader, evaluate(bindings, expression));
    IntegerValue integer = value_integer(reader, value_raw_pointer(reader, value));
    blame(bindings, expression, integer.error);
    return integer;
}

TextValue evaluate_text(Bindings *bindings, const Expression *expression) {
    const ValueReader *reader = &bindings->reader;
    TextValue text = text_of(reader, evaluate_beside(bindings, expression, basic_type("void")),
                             VALUE_TEXT_LIMIT);
    if (text.is_cut) {
        text = (TextValue){
            arena_printf(reader->arena, "the text is longer than %d bytes", VALUE_TEXT_LIMIT)};
    }
    blame(bindings, expression, text.error);
    return text;
}
