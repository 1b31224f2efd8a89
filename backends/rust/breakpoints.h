/* Moves breakpoints from the code that rustc adds to the code that the programmer wrote.
 * Each function edits an array of Address. */
#pragma once

#include "rust/index.h"

/* A line with an `.await` also has code that runs at each resumption, and as the future is dropped.
 */
void breakpoint_leave_generated_code(const Program *program, GArray *addresses);
/* Calling an async function only makes its future; the body runs when that is first polled. */
void breakpoint_enter_bodies(const Program *program, const Index *index, const char *name,
                             GArray *addresses);
/* The `main` that the C runtime calls has no source. */
void breakpoint_leave_c_main(const Program *program, GArray *addresses);
/* An attribute such as #[tokio::main] turns the body of an `async fn main` into a block. This gives
 * that block's key, or NULL for any other `main`. */
const char *breakpoint_main_block(const Program *program, const GArray *addresses);
void breakpoint_enter_block(const Program *program, const Index *index, const char *key,
                            GArray *addresses);
