/* What the user types about a logical frame: its names, and expressions over them. */
#pragma once

#include "program/expressions/bindings.h"
#include "session/state.h"

/* They last for the stop. */
Bindings expressions_bind(Session *session, const StackRef *stack, const LogicalFrame *frame);
/* Appends the frame's NamedValues: its decoder's, or else those of its native frame. */
bool expressions_variables(const Bindings *bindings, const LogicalFrame *frame, GArray *variables,
                           GError **error);

/* From memory. What needs the target's compiler is a misuse, and `spelling` is then set for that.
 */
Value expressions_read(Session *session, Bindings *bindings, const char *text, const Type *beside,
                       const char **spelling);
/* With that compiler where it is needed. `beside` is NULL, or the type whose enumerators count. */
NamedValue expressions_evaluate(Session *session, Bindings *bindings, const char *text,
                                const Type *beside);
bool expressions_assign(Session *session, Bindings *bindings, Value place, const char *text,
                        GError **error);
