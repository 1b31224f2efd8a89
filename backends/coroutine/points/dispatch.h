/* The start of a resume function, which branches on the frame's index. */
#pragma once

#include "coroutine/code/flow.h"
#include "coroutine/points/layout.h"

/* The node at which a frame with this index goes on; NO_NODE where the code rejects the index.
 * Sets `passed`, unless it is NULL, for each node before that one. */
uint32_t dispatch_target(const Coroutine *coroutine, const Layout *layout, uint32_t index,
                         bool *passed);

/* For a build without a frame type: finds the index's offset and width from the code. */
void dispatch_find_index(const Coroutine *coroutine, Layout *layout);
