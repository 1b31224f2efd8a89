/* Evaluates an expression from memory alone. What needs more, such as a call, is a misuse. */
#pragma once

#include "program/expressions/bindings.h"
#include "program/values/access.h"

G_BEGIN_DECLS

Value evaluate(Bindings *bindings, const Expression *expression);
/* A name may also be an enumerator of that type, which may be NULL. */
Value evaluate_beside(Bindings *bindings, const Expression *expression, const Type *beside);
/* A `bool`. Each operand of `&&`, `||` and `!` that is a misuse goes to the bindings' compiler. */
Value evaluate_truth(Bindings *bindings, const Expression *condition);

/* References and smart pointers are followed. */
IntegerValue evaluate_integer(Bindings *bindings, const Expression *expression);
/* A number reads as its digits, and an enum as its name. */
TextValue evaluate_text(Bindings *bindings, const Expression *expression);

G_END_DECLS
