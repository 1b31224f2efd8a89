/* Tells the programmer's own Rust from the standard library and from what Cargo has fetched. */
#pragma once

#include <stdbool.h>

/* Either may be NULL. `crates` is NULL-ended: more beginnings of names that count as the library's.
 */
bool rust_is_library(const char *function, const char *file, const char *const *crates);
