/* Moves breakpoints from the code that rustc adds to the code that the programmer wrote.
 * Each function edits an array of Address. */
#pragma once

#include "rust/index.h"

/* A line with an `.await` also has code that runs at each resumption, and as the future is dropped.
 */
void breakpoint_leave_generated_code(const Rust *rust, const BreakpointSpec *spec,
                                     GArray *addresses);
/* Calling an async function only makes its future, a macro puts code of its own ahead of a body,
 * and the `main` that the C runtime calls has no source. */
void breakpoint_enter_bodies(const Rust *rust, const char *name, GArray *addresses);
