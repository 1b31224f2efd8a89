#include "rules/condition.h"

#include <string.h>

/* One side of a comparison. */
typedef struct {
    IntegerValue integer;
    const Type *type; /* NULL for a constant, and where it cannot be read */
} Number;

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

static bool is_character(const Expression *operand) {
    return operand->kind == EXPRESSION_STRING && operand->text[0] == '\'' &&
           strlen(operand->word) == 1;
}

static const Type *type_of(const Bindings *bindings, const Expression *operand) {
    Value value = evaluate_scalar(bindings, operand);
    return value.error ? NULL : value.type;
}

static Number number_of(const Bindings *bindings, const Expression *operand, const Type *beside) {
    Number number = {0};
    if (is_character(operand)) {
        number.integer.value = (uint8_t)operand->word[0];
    } else if (operand->kind != EXPRESSION_VARIABLE ||
               !find_constant(bindings->reader.debuggee, beside, operand->word,
                              &number.integer.value)) {
        number = (Number){evaluate_integer(bindings, operand), type_of(bindings, operand)};
    }
    return number;
}

static bool is_negative(const Number *number) {
    return (int64_t)number->integer.value < 0 && (!number->type || number->type->is_signed);
}

/* Like strcmp. Equal bits are equal numbers, so that -1 names an unsigned type's largest. */
static IntegerValue order_as_integers(const Bindings *bindings, const Expression *comparison) {
    Number a = number_of(bindings, comparison->left, NULL);
    if (a.integer.error) {
        return a.integer;
    }
    Number b = number_of(bindings, comparison->right, a.type);
    bool is_less =
        is_negative(&a) == is_negative(&b) ? a.integer.value < b.integer.value : is_negative(&a);
    int order = a.integer.value == b.integer.value ? 0 : is_less ? -1 : 1;
    return (IntegerValue){b.integer.error, (uint64_t)order};
}

static IntegerValue order_as_texts(const Bindings *bindings, const Expression *comparison) {
    TextValue a = evaluate_text(bindings, comparison->left);
    TextValue b = evaluate_text(bindings, comparison->right);
    return (IntegerValue){a.error ? a.error : b.error, (uint64_t)g_strcmp0(a.text, b.text)};
}

/* Beside an integer, 'x' is a character's code, as in C. */
static bool is_text(const Bindings *bindings, const Expression *operand, const Expression *other) {
    const Type *beside = is_character(operand) ? type_of(bindings, other) : NULL;
    return (operand->kind == EXPRESSION_STRING || operand->kind == EXPRESSION_SLICE) &&
           (!beside || beside->kind != TYPE_INTEGER);
}

static IntegerValue compare(const Bindings *bindings, const Expression *comparison) {
    bool as_texts = is_text(bindings, comparison->left, comparison->right) ||
                    is_text(bindings, comparison->right, comparison->left);
    IntegerValue result = (as_texts ? order_as_texts : order_as_integers)(bindings, comparison);
    int64_t order = (int64_t)result.value;
    const char *sign = order < 0 ? "<" : order > 0 ? ">" : "=";
    bool holds =
        strcmp(comparison->word, "!=") == 0 ? order != 0 : !!strstr(comparison->word, sign);
    return (IntegerValue){result.error, !result.error && holds};
}

IntegerValue condition_holds(const Bindings *bindings, const Expression *condition) {
    IntegerValue result;
    switch (condition->kind) {
    case EXPRESSION_COMPARISON:
        return compare(bindings, condition);
    case EXPRESSION_NOT:
        result = condition_holds(bindings, condition->left);
        return (IntegerValue){result.error, !result.error && !result.value};
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        result = condition_holds(bindings, condition->left);
        return result.error || result.value == (condition->kind == EXPRESSION_OR)
                   ? result
                   : condition_holds(bindings, condition->right);
    default:
        result = evaluate_integer(bindings, condition);
        return (IntegerValue){result.error, result.value != 0};
    }
}
