/* The variables of a Rust frame, on a thread or parked. */
#pragma once

#include "rust/call.h"
#include "rust/shapes.h"

void locals_of_call(const Call *call, GArray *locals /* NamedValue */);
/* With `raw`, every member of its state, those that rustc made too. False if it cannot be read. */
bool locals_of_future(const Rust *rust, const LogicalFrame *frame, bool raw,
                      GArray *variables /* NamedValue */);
