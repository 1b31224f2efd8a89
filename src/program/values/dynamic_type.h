/* The class of a polymorphic C++ object, from its vtable. */
#pragma once

#include "program/values/value.h"

/* The whole object that this one is part of; the same value where there is none, or it is unknown.
 */
Value value_whole_object(const ValueReader *reader, Value value);
/* Whether that address holds a pointer to a vtable, which costs no search for a type. */
bool has_vtable_at(Program *program, Address address);
