/* Follows a rule's paths through a frame's variables. An error begins with the step that failed. */
#pragma once

#include "decode/value.h"
#include "rules/expression.h"

/* What the variable for a list's current element is called. */
#define LIST_ITEM "item"

typedef struct {
    ValueReader reader;
    ThreadId thread;
    uint32_t frame;
    const Value *item; /* NULL outside a list */
} Bindings;

Value evaluate_object(const Bindings *bindings, const Expression *path);
/* A C++ reference stands for what it refers to, and a smart pointer for the pointer inside. */
Value evaluate_scalar(const Bindings *bindings, const Expression *path);
IntegerValue evaluate_integer(const Bindings *bindings, const Expression *path);
/* A number reads as its digits, and an enum as its name. */
TextValue evaluate_text(const Bindings *bindings, const Expression *path);
