/* What the name of a type says of it. C++ has no common base for locks, nor for their guards, but
 * its libraries and programs name them alike. */
#pragma once

#include "decode/waits.h"
#include "program/values/type_search.h"

/* WAIT_OTHER for a name that tells nothing. */
WaitKind locks_kind_of_name(const char *bare_name);
WaitKind locks_kind_of_type(const Type *type);

/* For `lock_guard` and its like: classes that point to a lock, and release it when they end. */
TypeSearch *locks_guard_search_new(void);
/* Appends what the guards within a value hold. */
void locks_add_holdings(TypeSearch *guards, const ValueReader *reader, Value value,
                        GArray *holdings /* Holding */);
