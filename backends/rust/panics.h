/* Where a panic begins to unwind, and its message. */
#pragma once

#include "rust/images.h"

/* Appends the Address of each image's `rust_panic`, which runs once the message is printed. */
void panics_find_starts(const Rust *rust, GArray *addresses);
/* For a thread that stands at one of them; NULL elsewhere, and where a caught panic goes on. */
const char *panics_describe(const Rust *rust, ThreadId thread, Address address);
