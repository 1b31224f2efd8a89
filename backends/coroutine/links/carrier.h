/* Finds the awaiter of a library's frame that keeps its way back in a completion handler. It goes
 * by values, since optimised builds keep neither the handler's name nor its type. */
#pragma once

#include "coroutine/frames/frame.h"
#include "coroutine/libraries.h"

/* False unless the frame leads to exactly one awaiter. */
bool carrier_find_awaiter(const Carrier *carrier, const CoroutineFrame *frame,
                          CoroutineFrame *awaiter);
