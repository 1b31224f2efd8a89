#include "program/expressions/operators.h"

#include "program/values/access.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *names; /* each between bars; the first is shown */
    Type model;
} BASIC_TYPES[] = {
    {"|bool|", {TYPE_INTEGER, 1, .is_boolean = true}},
    {"|char|", {TYPE_INTEGER, 1, .is_signed = true, .is_character = true}},
    {"|signed char|int8_t|", {TYPE_INTEGER, 1, .is_signed = true}},
    {"|unsigned char|uint8_t|", {TYPE_INTEGER, 1}},
    {"|short|int16_t|", {TYPE_INTEGER, 2, .is_signed = true}},
    {"|unsigned short|uint16_t|", {TYPE_INTEGER, 2}},
    {"|int|int32_t|", {TYPE_INTEGER, 4, .is_signed = true}},
    {"|unsigned int|unsigned|uint32_t|", {TYPE_INTEGER, 4}},
    {"|long|long long|int64_t|ssize_t|intptr_t|", {TYPE_INTEGER, 8, .is_signed = true}},
    {"|unsigned long|unsigned long long|uint64_t|size_t|uintptr_t|", {TYPE_INTEGER, 8}},
    {"|__int128|", {TYPE_INTEGER, 16, .is_signed = true}},
    {"|float|", {TYPE_FLOAT, 4, .is_signed = true}},
    {"|double|", {TYPE_FLOAT, 8, .is_signed = true}},
    {"|void|", {TYPE_OTHER}},
};

typedef struct {
    Value source; /* has the error, if any */
    Wide bits;
    long double real;
} Number;

const Type *basic_type(const char *name) {
    static Arena *arena;
    static const Type *types[G_N_ELEMENTS(BASIC_TYPES)];
    size_t length = strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(BASIC_TYPES) && length > 0; i++) {
        const char *names = BASIC_TYPES[i].names;
        for (const char *at = names; (at = strstr(at + 1, name));) {
            if (at[-1] == '|' && at[length] == '|') {
                arena = arena ? arena : arena_new();
                types[i] =
                    types[i] ? types[i]
                             : type_new(arena, BASIC_TYPES[i].model,
                                        arena_substring(arena, names + 1, strcspn(names + 1, "|")));
                return types[i];
            }
        }
    }
    return NULL;
}

Value value_of_integer(const ValueReader *reader, const Type *type, Wide bits) {
    return value_of_bytes(reader->arena, type, &bits, sizeof bits);
}

Value value_of_float(const ValueReader *reader, const Type *type, long double number) {
    const void *bytes = type->size == sizeof(float)    ? &(float){(float)number}
                        : type->size == sizeof(double) ? (void *)&(double){(double)number}
                                                       : &number;
    return value_of_bytes(reader->arena, type, bytes, MIN(type->size, sizeof number));
}

Value value_address(const ValueReader *reader, Value value) {
    if (!value.type) {
        return value;
    }
    Value pointer =
        value_of_integer(reader, type_new_pointer(reader->arena, value.type), value.address);
    pointer.error = value.error                    ? value.error
                    : value.copy || value.bit_size ? "it has no address"
                                                   : NULL;
    return pointer;
}

static Number number_of(const ValueReader *reader, Value value) {
    value = value_raw_pointer(reader, value_unwrapped(reader, value));
    if (value.type && value.type->kind == TYPE_ARRAY && !value.type->is_rust) {
        value = value_address(reader, value_dereference(reader, value));
    }
    Number number = {value};
    TypeKind kind = value.type ? value.type->kind : TYPE_OTHER;
    if (kind != TYPE_INTEGER && kind != TYPE_FLOAT && kind != TYPE_ENUM && kind != TYPE_POINTER) {
        number.source = value_is_not(reader, value, "a number");
    } else if (kind == TYPE_FLOAT && !value.error) {
        number.source.error = value_float(reader, value, &number.real);
    } else {
        number.source.error = value_bits(reader, value, &number.bits);
        number.real =
            value.type->is_signed ? (long double)(__int128)number.bits : (long double)number.bits;
    }
    return number;
}

static Number converted(const ValueReader *reader, Number number, const Type *type) {
    const Type *from = number.source.type;
    if (number.source.error) {
        number.source.type = number.source.misuse ? NULL : type;
        return number;
    }
    if (type->kind == TYPE_FLOAT) {
        return number_of(reader, value_of_float(reader, type, number.real));
    }
    Wide bits = from->kind != TYPE_FLOAT       ? number.bits
                : fabsl(number.real) < 0x1p126 ? (Wide)(__int128)number.real
                                               : 0;
    return number_of(reader,
                     value_of_integer(reader, type, type->is_boolean ? number.real != 0 : bits));
}

Value value_convert(const ValueReader *reader, Value value, const Type *type) {
    return converted(reader, number_of(reader, value), type).source;
}

static const Type *promoted(const Type *type) {
    return type->size < sizeof(int)                                 ? basic_type("int")
           : type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT ? type
           : type->size == sizeof(int) ? basic_type(type->is_signed ? "int" : "unsigned")
                                       : basic_type(type->is_signed ? "long" : "size_t");
}

static const Type *common_type(const Type *a, const Type *b) {
    a = promoted(a);
    b = promoted(b);
    if (a->kind != b->kind) {
        return a->kind == TYPE_FLOAT ? a : b;
    }
    return a->size > b->size || (a->size == b->size && b->is_signed) ? a : b;
}

Value operator_unary(const ValueReader *reader, const char *word, Value operand) {
    Number number = number_of(reader, operand);
    if (number.source.error) {
        return number.source;
    }
    const Type *type = promoted(number.source.type);
    if (type->kind == TYPE_FLOAT) {
        return *word == '~'
                   ? value_is_not(reader, operand, "an integer")
                   : value_of_float(reader, type, *word == '-' ? -number.real : number.real);
    }
    return value_of_integer(reader, type,
                            *word == '-'   ? -number.bits
                            : *word == '~' ? ~number.bits
                                           : number.bits);
}

bool operator_compares(const char *word) {
    return g_strv_contains((const char *[]){"==", "!=", "<", "<=", ">", ">=", NULL}, word);
}

Value operator_of_order(const ValueReader *reader, const char *word, int order) {
    bool holds = *word == '!' ? order != 0
                              : !!strchr(word, order < 0   ? '<'
                                               : order > 0 ? '>'
                                                           : '=');
    return value_of_integer(reader, basic_type("bool"), holds);
}

static Value with_floats(const ValueReader *reader, const char *word, Number left, Number right) {
    long double a = left.real;
    long double b = right.real;
    if (operator_compares(word)) {
        return isunordered(a, b) ? operator_of_order(reader, *word == '!' ? word : "==", 1)
                                 : operator_of_order(reader, word, (a > b) - (a < b));
    }
    return strchr("+-*/", *word) ? value_of_float(reader, left.source.type,
                                                  *word == '+'   ? a + b
                                                  : *word == '-' ? a - b
                                                  : *word == '*' ? a * b
                                                                 : a / b)
                                 : value_is_not(reader, left.source, "an integer");
}

static Value with_integers(const ValueReader *reader, const char *word, const Type *type, Wide a,
                           Wide b) {
    bool is_a_negative = type->is_signed && (__int128)a < 0;
    bool is_b_negative = type->is_signed && (__int128)b < 0;
    if (operator_compares(word)) {
        return operator_of_order(reader, word,
                                 is_a_negative != is_b_negative ? is_b_negative - is_a_negative
                                                                : (a > b) - (a < b));
    }
    Wide result = 0;
    switch (*word) {
    case '/':
    case '%':
        if (b == 0) {
            return (Value){"division by zero"};
        }
        result = (is_a_negative ? -a : a) / (is_b_negative ? -b : b);
        result = is_a_negative != is_b_negative ? -result : result;
        result = *word == '/' ? result : a - result * b;
        break;
    case '<':
    case '>':
        if (b >= MIN(type->size, sizeof a) * 8) {
            return (Value){"the shift is wider than the number"};
        }
        result = *word == '<' ? a << b : is_a_negative ? ~(~a >> b) : a >> b;
        break;
    default:
        result = *word == '+'   ? a + b
                 : *word == '-' ? a - b
                 : *word == '*' ? a * b
                 : *word == '&' ? a & b
                 : *word == '|' ? a | b
                                : a ^ b;
    }
    return value_of_integer(reader, type, result);
}

static Value with_pointer(const ValueReader *reader, const char *word, Number pointer,
                          Number other) {
    const Type *type = pointer.source.type;
    int64_t size = (int64_t)MAX(type_target(type)->size, 1);
    TypeKind kind = other.source.type->kind;
    if (*word == '-' && kind == TYPE_POINTER) {
        return value_of_integer(reader, basic_type("long"),
                                (Wide)((int64_t)(pointer.bits - other.bits) / size));
    }
    return strchr("+-", *word) && kind != TYPE_POINTER && kind != TYPE_FLOAT
               ? with_integers(reader, word, type, pointer.bits, other.bits * (Wide)size)
               : value_is_not(reader, pointer.source, "a number");
}

Value operator_binary(const ValueReader *reader, const char *word, Value left, Value right) {
    Number a = number_of(reader, left);
    Number b = number_of(reader, right);
    if (a.source.error || b.source.error) {
        Value failed =
            a.source.error && (a.source.misuse || !b.source.misuse) ? a.source : b.source;
        return (Value){failed.error, .misuse = failed.misuse};
    }
    if (!operator_compares(word) && a.source.type->kind == TYPE_POINTER) {
        return with_pointer(reader, word, a, b);
    }
    if (*word == '+' && b.source.type->kind == TYPE_POINTER) {
        return with_pointer(reader, word, b, a);
    }
    bool shifts = strchr("<>", *word) && word[1] == *word && b.source.type->kind != TYPE_FLOAT;
    const Type *type = shifts ? promoted(a.source.type) : common_type(a.source.type, b.source.type);
    a = converted(reader, a, type);
    b = shifts ? b : converted(reader, b, type);
    return type->kind == TYPE_FLOAT ? with_floats(reader, word, a, b)
                                    : with_integers(reader, word, type, a.bits, b.bits);
}
