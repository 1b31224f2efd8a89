/* What the debug info of optimised code says of each call: the functions that have left the stack
 * by a tail call, and the arguments that were passed. */
#pragma once

#include "program/stacks/frame.h"

/* The address after each jump between the caller's call and the frame, from the frame outward. It
 * is empty unless only one chain can have led there. The array is the program's. */
const GArray *call_sites_tail_calls(const Frame *frame, const Frame *caller);
/* The caller's expression for what it put into that register for the frame's function. */
bool call_sites_argument(const Frame *frame, const Frame *caller, uint64_t number,
                         Dwarf_Attribute *value);
