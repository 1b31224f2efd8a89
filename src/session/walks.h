/* The logical stacks of the current stop's threads, each read as far as it has been asked for. */
#pragma once

#include "session/state.h"

/* For the session's `walks`. */
GHashTable *walks_new(void);
/* Of LogicalFrame, folded, with at least `count` unless it is whole; NULL once cancelled. */
const GArray *walks_frames(Session *session, ThreadId thread, uint32_t count, bool *is_whole);
