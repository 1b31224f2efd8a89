/* What a parked future waits for, by the type of what it awaits. */
#pragma once

#include "rust/images.h"

/* Whether a type only passes a poll on to the futures within it, and adds no way to end of its own,
 * as a timeout would. */
bool futures_is_wrapper(const Type *type);

/* A decoder's `frame_waits`. */
bool futures_waits(Decoder *decoder, const LogicalFrame *frame, bool to_show, GArray *edges);
