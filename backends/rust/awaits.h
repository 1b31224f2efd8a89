/* An async function's `.await`s, from its source. */
#pragma once

#include "rust/images.h"
#include "source/function.h"

/* Makes `frame`, which has the function's demangled name, that of an async function or block. */
void awaits_describe(Rust *rust, const char *key, Position declaration, LogicalFrame *frame);

/* NULL where the source cannot be read, or has no body there. */
const Source *awaits_body(Rust *rust, const char *key, Position declaration, FunctionBody *body);

/* DWARF gives a parked frame only its line. This finds the column of the `rank`th of the `count`
 * states on that line, which is an `.await`'s, or else that of a macro such as `select!`. */
void awaits_find_column(Rust *rust, LogicalFrame *frame, uint32_t rank, uint32_t count);
