/* The variables of a Rust frame, on a thread or parked. */
#pragma once

#include "rust/call.h"
#include "rust/moves.h"
#include "rust/shapes.h"

void locals_of_call(const Call *call, GArray *locals /* NamedValue */);
/* With `raw`, every member of its state, those that rustc made too. False if it cannot be read. */
bool locals_of_future(Rust *rust, const LogicalFrame *frame, bool raw,
                      GArray *variables /* NamedValue */);

/* Whether that one of a call's variables is an async function's parameter as it was passed. */
bool locals_is_passed_copy(const Call *call, const GArray *variables /* Dwarf_Die */, guint index);
/* For a variable of that state of a future, which only some ways have moved. */
Move locals_settle_by_flags(const ValueReader *reader, Value state);
