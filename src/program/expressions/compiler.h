/* Expressions that go beyond what `evaluate` can do, on their way to a C++ compiler. */
#pragma once

#include "program/expressions/bindings.h"

G_BEGIN_DECLS

/* Whether a compiler could do better than that result. */
bool compiler_is_needed(const Bindings *bindings, const Expression *expression, Value result);
/* The expression as a compiler takes it. */
const char *compiler_spelling(Bindings *bindings, const Expression *expression);
/* Why no compiler can give the condition a value at that address; NULL unless that is sure. */
const char *compiler_fault(const ValueReader *reader, Address address, const Expression *condition);
/* The first part that calls, assigns or is foreign; NULL where there is none. */
const Expression *compiler_part(const Expression *expression);

G_END_DECLS
