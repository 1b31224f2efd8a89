/* What operators do with objects, where memory alone can tell. */
#pragma once

#include "program/values/object_model.h"
#include "python/interpreter.h"

static inline Python *python_of(Value object) {
    return object.type->objects->payload;
}

/* As an ObjectModel's `plain` and `operate`. */
Value operators_plain(const ValueReader *reader, Value object);
Value operators_operate(const ValueReader *reader, const char *word, Value left, Value right);
