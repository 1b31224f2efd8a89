/* The awaiter object at which a suspended frame waits. */
#pragma once

#include "coroutine/frames/frame.h"

typedef struct Awaited {
    const char *type_name; /* interned; NULL where unknown */
    const Type *type;      /* NULL where the object is not known to be in the frame */
    uint64_t offset;
} Awaited;

/* After the first frame at a suspension point, this reads nothing. */
Awaited awaited_by(const CoroutineFrame *frame);
