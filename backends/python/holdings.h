/* The locks that a frame holds: those of the `with` statements that it is inside. */
#pragma once

#include "python/interpreter.h"

/* As a decoder's `holdings`. */
unsigned holdings_of_python(Python *python, const StackRef *stack, const LogicalFrame *logical,
                            GArray *holdings);
