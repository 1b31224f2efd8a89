/* The awaiter object at which a suspended frame waits. */
#pragma once

#include "coroutine/frame.h"

typedef struct {
    const char *type_name; /* interned; NULL where unknown */
    const Type *type;      /* NULL where the object is not known to be in the frame */
    uint64_t offset;
} Awaited;

Awaited awaited_find(Catalog *catalog, const Coroutine *coroutine, uint32_t index);
