/* Where the statements of an async function lie in the machine's code. */
#pragma once

#include "rust/call.h"

/* A new array of Scope at a load address, innermost first; empty outside Rust's modules. */
GArray *scopes_in(const Rust *rust, Image *image, Address address);

/* A new array of Dwarf_Die: the functions that are the poll function `key`, or have it inlined.
 * `head` is where it is declared. */
GArray *poll_holders(const Rust *rust, Image *image, Position head, const char *key);

/* A new array of LineRow, by load address: each statement of the function `holder`, with its
 * position in the poll function `key`. That is `holder` or is inlined into it. The position is
 * empty for a statement that is no part of it. */
GArray *poll_statements(const Rust *rust, Image *image, Dwarf_Die holder, const char *key);
/* The same for the function of that frame, but only where its lines begin. Each row's `end` is 0.
 */
GArray *poll_line_starts(const Rust *rust, const Call *call);

/* Appends the Address of the first statement past `open`, in each copy of the function `name`. */
void statements_add_firsts(const Rust *rust, Image *image, const char *name, Position head,
                           Position open, GArray *addresses);
