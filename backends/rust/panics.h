/* Where a panic begins to unwind, and its message. */
#pragma once

#include "rust/images.h"

/* Appends the Address of each image's `rust_panic`, which runs once the message is printed. */
void panics_find_starts(Decoder *decoder, GArray *addresses);
/* For a thread that stands at one of them; nothing elsewhere, and where a caught panic goes on. */
Catch panics_describe(Decoder *decoder, ThreadId thread, Address address);
