/* The class of a polymorphic C++ object, from its vtable. */
#pragma once

#include "program/values/value.h"

/* The whole object that this one is part of; the same value where there is none, or it is unknown.
 */
Value value_whole_object(const ValueReader *reader, Value value);
/* Whether that address holds a pointer to a vtable, which costs no search for a type. */
bool has_vtable_at(Program *program, Address address);
/* What a field that holds a Chapel class leads to. The LLVM back end may give such a field no type.
 */
Value chapel_instance(const ValueReader *reader, Value pointer);
/* Of an instance of a Chapel class; NULL where its number is none. */
const char *chapel_class_name(const ValueReader *reader, Address object);
