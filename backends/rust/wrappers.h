/* One function of the source may be several in the program. rustc moves the body of an `async fn`
 * into a poll function, and attributes such as #[instrument], #[async_trait] and #[tokio::main]
 * move it on into a closure or an async block. The functions that it has left are its wrappers. */
#pragma once

#include "rust/naming.h"

/* Whether it is a closure, block or poll function that nobody wrote as one. */
bool wrappers_is_generated(Rust *rust, FunctionDie function);
/* Whether `inner` is such a one, and `outer` is the function directly around it. */
bool wrappers_wraps(Rust *rust, FunctionDie outer, FunctionDie inner);
/* Whether it has handed its body on. */
bool wrappers_is_wrapper(Rust *rust, FunctionDie function);
/* Whether it has an attribute, which may have put code ahead of its body. */
bool wrappers_has_attribute(Rust *rust, FunctionDie function);
/* As `first_line` of a DecoderClass has it. */
uint32_t wrappers_first_line(Rust *rust, FunctionDie function);

/* A new array of FunctionDie: the functions that hold the bodies of those with this name. */
GArray *wrappers_bodies_named(Rust *rust, const char *name);
/* Appends each Address at which a call begins the first line of the body that the programmer wrote
 * for this function, be it a wrapper or not. */
void wrappers_add_starts(Rust *rust, FunctionDie function, GArray *addresses);
