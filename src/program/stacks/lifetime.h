/* Unoptimised code gives a variable its place on the stack for the whole of its block, and the
 * debug info does not say from when on there is a value in it. */
#pragma once

#include "program/stacks/frame.h"

/* Whether the frame has yet to give that variable, of that size, its first value. */
bool variable_is_unmade(const Frame *frame, Dwarf_Die *variable, uint64_t size);
