#include "python/operators.h"

#include "program/expressions/operators.h"
#include "program/values/access.h"
#include "python/items.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    TEXT_LIMIT = 1 << 20,
};

static const char NEEDS_CALL[] = "only Python itself could compute that";

static Value text_value(const ValueReader *reader, const char *text, size_t length) {
    return value_of_bytes(reader->arena,
                          type_new_array(reader->arena, basic_type("char"), length, true), text,
                          length);
}

static Value plain_text(const ValueReader *reader, Value object, Characters characters) {
    Python *python = python_of(object);
    g_autofree gunichar *all = characters.length <= TEXT_LIMIT
                                   ? characters_read(python, characters, characters.length)
                                   : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_str = kind_of(python, object.address) == KIND_STR;
    for (uint64_t i = 0; all && i < characters.length; i++) {
        is_str ? g_string_append_unichar(text, all[i]) : g_string_append_c(text, (char)all[i]);
    }
    return all ? text_value(reader, text->str, text->len) : object;
}

/* An int is so wide that a product of two cannot overflow. */
static const Type *number_type(const ValueReader *reader, bool is_real) {
    return is_real ? type_new(reader->arena, (Type){TYPE_FLOAT, sizeof(double), .is_signed = true},
                              "float")
                   : type_new(reader->arena, (Type){TYPE_INTEGER, sizeof(Wide), .is_signed = true},
                              "int");
}

Value operators_plain(const ValueReader *reader, Value object) {
    Python *python = python_of(object);
    int64_t whole = 0;
    double real = 0;
    if (object_integer(python, object.address, &whole)) {
        return value_of_integer(reader, number_type(reader, false), (Wide)whole);
    }
    if (object_real(python, object.address, &real)) {
        return value_of_float(reader, number_type(reader, true), real);
    }
    Characters characters = characters_of(python, object.address);
    return characters.width ? plain_text(reader, object, characters) : object;
}

static Value truth(const ValueReader *reader, bool holds) {
    return value_of_integer(reader, basic_type("bool"), holds);
}

static IntegerValue length_of(Python *python, Address object) {
    Items items = items_of(python, object);
    Characters characters = characters_of(python, object);
    return kind_has_items(items.kind)
               ? (IntegerValue){items.error, items.count}
               : (IntegerValue){characters.width ? NULL : NEEDS_CALL, characters.length};
}

static Value truth_of(const ValueReader *reader, Python *python, Address object) {
    const Class *class = class_of(python, object);
    IntegerValue length = length_of(python, object);
    double real = 0;
    if (class->kind == KIND_INT || class->kind == KIND_NONE) {
        return truth(reader, class->kind == KIND_INT && digits_of(python, object).count);
    }
    if (object_real(python, object, &real) || !length.error) {
        return truth(reader, real != 0 || length.value);
    }
    bool may_differ = !(class->flags & CLASS_IS_ON_HEAP) ||
                      class_attribute(python, class->address, "__bool__") ||
                      class_attribute(python, class->address, "__len__");
    return may_differ ? (Value){NEEDS_CALL} : truth(reader, true);
}

static Value element_of(const ValueReader *reader, Value whole, Value index) {
    Python *python = python_of(whole);
    Items items = items_of(python, whole.address);
    IntegerValue number = value_integer(reader, value_plain(reader, index));
    if (items.kind < KIND_TUPLE || items.kind > KIND_DEQUE || items.error || number.error) {
        return (Value){items.error ?: number.error ? "that index is no int" : NEEDS_CALL};
    }
    uint64_t place = number.value + ((int64_t)number.value < 0 ? items.count : 0);
    if (place >= items.count) {
        return value_failed(reader, "index %" PRId64 " is past the %" PRIu64 " elements",
                            (int64_t)number.value, items.count);
    }
    return value_index(reader, whole, place);
}

static bool is_text(Value plain) {
    return plain.type->kind == TYPE_ARRAY;
}

/* Whether it can equal nothing of another kind. */
static bool is_ordinary(Value plain) {
    const Class *class = value_model(plain) ? class_of(python_of(plain), plain.address) : NULL;
    return !class || (class->is_builtin && class->kind != KIND_INT && class->kind != KIND_COMPLEX &&
                      class->kind != KIND_STR && class->kind != KIND_BYTES);
}

static Value equality(const ValueReader *reader, const char *word, Value a, Value b) {
    if (!value_model(a) && !value_model(b)) {
        return is_text(a) == is_text(b) ? (Value){0} : truth(reader, *word == '!');
    }
    Python *python = python_of(value_model(a) ? a : b);
    bool are_objects = value_model(a) && value_model(b);
    bool has_none = (value_model(a) && kind_of(python, a.address) == KIND_NONE) ||
                    (value_model(b) && kind_of(python, b.address) == KIND_NONE);
    bool is_same = are_objects && a.address == b.address;
    return is_same || has_none || (!are_objects && is_ordinary(a) && is_ordinary(b))
               ? truth(reader, is_same == (*word == '='))
               : (Value){NEEDS_CALL};
}

static bool is_of_64_bits(const ValueReader *reader, Value number) {
    Wide bits = 0;
    value_bits(reader, number, &bits);
    return (Wide)(int64_t)bits == bits;
}

/* Python's `/` gives a float, and its `%` has the sign of the divisor. */
static Value arithmetic(const ValueReader *reader, const char *word, Value a, Value b) {
    bool is_real = *word == '/' || a.type->kind == TYPE_FLOAT || b.type->kind == TYPE_FLOAT;
    const Type *type = number_type(reader, is_real);
    Value zero = value_of_integer(reader, basic_type("int"), 0);
    a = value_convert(reader, a, type);
    b = value_convert(reader, b, type);
    if (strchr("/%", *word) &&
        value_integer(reader, operator_binary(reader, "==", b, zero)).value) {
        return (Value){"division by zero"};
    }
    /* Only numbers of 64 bits are sure not to overflow. */
    bool is_small = is_real || (is_of_64_bits(reader, a) && is_of_64_bits(reader, b));
    if (!is_small || (word[1] == '<' && value_integer(reader, b).value >= 64)) {
        return (Value){NEEDS_CALL};
    }
    Value result = operator_binary(reader, word, a, b);
    return *word == '%' ? operator_binary(reader, word, operator_binary(reader, "+", result, b), b)
                        : result;
}

Value operators_operate(const ValueReader *reader, const char *word, Value left, Value right) {
    if (g_str_equal(word, "bool")) {
        return truth_of(reader, python_of(left), left.address);
    }
    if (g_str_equal(word, "len")) {
        IntegerValue length = length_of(python_of(left), left.address);
        return length.error ? (Value){length.error}
                            : value_of_integer(reader, number_type(reader, false), length.value);
    }
    if (g_str_equal(word, "[]")) {
        return element_of(reader, left, right);
    }
    Value a = value_plain(reader, left);
    Value b = value_plain(reader, right);
    if (g_str_equal(word, "==") || g_str_equal(word, "!=")) {
        return equality(reader, word, a, b);
    }
    if (value_model(a) || value_model(b) || is_text(a) != is_text(b)) {
        return (Value){NEEDS_CALL};
    }
    return operator_compares(word) ? (Value){0}
           : is_text(a)            ? (Value){NEEDS_CALL}
                                   : arithmetic(reader, word, a, b);
}
