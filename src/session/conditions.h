/* A breakpoint's condition: whether it can be evaluated, and what it comes to at a hit. */
#pragma once

#include "program/expressions/expression.h"
#include "session/state.h"

typedef struct {
    const BreakpointSpec *spec;
    const char *text; /* the one that was parsed */
    const Expression *expression;
    const char *error;
} Condition;

/* Brings it up to date with the spec, which must outlive it. */
const Condition *condition_of(Condition *condition, const BreakpointSpec *spec, Arena *arena);

/* Fails where it can have a value at none of these addresses. `noun` is for the error. */
bool expression_check(Session *session, const char *noun, const char *text, const GArray *addresses,
                      GError **error);
/* True where there is none. It may call into the program. */
IntegerValue condition_test(Session *session, const Condition *condition, ThreadId thread,
                            bool in_script);
/* From memory alone. */
bool condition_is_false(Session *session, const Condition *condition, ThreadId thread);
