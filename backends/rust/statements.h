/* Where the statements of a function lie in the machine's code. */
#pragma once

#include "rust/call.h"

/* Adds to an array of FunctionDie the functions that hold code of that line, if only by inlining.
 * With a `key`, that code must be the poll function's own. */
void statements_find_holders(Rust *rust, const Module *module, Position line, const char *key,
                             GArray *holders);

/* A new array of LineRow, by load address: each statement of `holder`, with its position in the
 * function that has this name or key. That is `holder` or is inlined into it. The position is empty
 * for a statement that is no part of it. */
GArray *statements_of(Rust *rust, FunctionDie holder, const char *name);
/* The same for the poll function of that frame, but only where its lines begin. Each row's `end` is
 * 0. */
GArray *statements_beginning_lines(const Call *call);

/* Appends the Address of the first statement past `open`, in each copy of the function. */
void statements_add_firsts(Rust *rust, FunctionDie function, Position open, GArray *addresses);
