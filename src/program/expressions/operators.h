/* C's operators on values. Where an operand is no number or pointer, the result is a misuse. */
#pragma once

#include "program/values/value.h"

G_BEGIN_DECLS

/* By its name in C, such as "unsigned long"; NULL for any other. */
const Type *basic_type(const char *name);
Value value_of_integer(const ValueReader *reader, const Type *type, Wide bits);
Value value_of_float(const ValueReader *reader, const Type *type, long double number);

/* As an assignment would. */
Value value_convert(const ValueReader *reader, Value value, const Type *type);
Value value_address(const ValueReader *reader, Value value);
/* "-", "+" or "~". */
Value operator_unary(const ValueReader *reader, const char *word, Value operand);
/* Arithmetic or a comparison. */
Value operator_binary(const ValueReader *reader, const char *word, Value left, Value right);

bool operator_compares(const char *word);
/* What that comparison comes to, for an order such as `strcmp` gives. */
Value operator_of_order(const ValueReader *reader, const char *word, int order);

G_END_DECLS
