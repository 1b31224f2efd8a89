/* What the names in an expression mean. */
#pragma once

#include "program/expressions/expression.h"
#include "program/stacks/frame.h"
#include "program/values/value.h"

G_BEGIN_DECLS

typedef struct Bindings {
    ValueReader reader;
    Frame frame; /* for one that waits, it has only its program */
    /* A decoder's, which hide the frame's own. */
    const NamedValue *names;
    uint32_t name_count;
    /* For a frame of a script, which sees none of the native names: any that is not among those. */
    Value (*find_outer)(const struct Bindings *bindings, const char *name);
    const LogicalFrame *script_frame;
    /* At a breakpoint, where calls that are inlined may begin too. */
    bool looks_outward;
    bool orders_exactly; /* a negative number is less than an unsigned one, unlike in C */
    /* May do better than `failed`, the truth of an operand of a condition. It is optional. */
    Value (*compile)(struct Bindings *bindings, const Expression *operand, Value failed);

    void *payload;

    const Expression *culprit; /* set to the part that failed */
    bool tries_every_branch;   /* to find a misuse where there are only types */
} Bindings;

/* A variable, a constant of C, a register such as `$rax`, or an enumerator of `beside`, which may
 * be NULL. */
Value bindings_find(const Bindings *bindings, const char *name, const Type *beside);
/* A member, also of the object's dynamic type. */
Value bindings_member(const Bindings *bindings, Value owner, const char *name);
/* The variable of which that name is a member although the source does not say so; else NULL. */
const char *bindings_owner(const Bindings *bindings, const char *name);
/* What a cast names; NULL where it is unknown. */
const Type *bindings_type(const Bindings *bindings, const char *name);
bool bindings_are_rust(const Bindings *bindings);

G_END_DECLS
