/* The memory in which a frame can lie: all that is writable, but for the unused parts of stacks. */
#pragma once

#include "decode/stop_context.h"

typedef struct {
    Address start;
    Address end;
    bool is_stack;
    Address first_break; /* where the main heap's mapping starts within it, or 0 */
} ScanRange;

/* Of ScanRange, in order of address. It warns of what is too large to search. */
GArray *ranges_list(StopContext *context);
