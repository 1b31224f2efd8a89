/* Which registers have a copy in the frame, along code that has no choices. */
#pragma once

#include "coroutine/code/flow.h"

typedef struct {
    int base; /* the register */
    uint64_t offset;
    uint32_t size;
} SavedRegister;

/* Each gives a new array of SavedRegister. A move of fewer than `size` bytes makes no copy. */

/* As they are before that node runs. */
GArray *copies_before(const Flow *flow, uint32_t node, uint64_t size);
/* As they were at that first node of a ramp: its arguments. */
GArray *copies_of_arguments(const Flow *flow, uint32_t ramp, uint64_t size);

/* Whether the code computes an address in that part of the frame. */
bool flow_takes_address(const Flow *flow, uint64_t start, uint64_t end);
