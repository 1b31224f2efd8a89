/* The variables of a Rust frame, on a thread or parked. */
#pragma once

#include "rust/call.h"
#include "rust/shapes.h"

void locals_of_call(const Call *call, GArray *variables /* Variable */);
/* With `raw`, every member of its state, those that rustc made too. False if it cannot be read. */
bool locals_of_future(const Program *program, const Shape *future, Address address, bool raw,
                      GArray *variables /* Variable */);
