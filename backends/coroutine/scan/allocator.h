/* Who allocates a coroutine's frames, by the operators that its promise declares. */
#pragma once

#include "coroutine/functions/catalog.h"

/* A later one allows more. */
typedef enum {
    ALLOCATOR_GLOBAL,
    ALLOCATOR_UNKNOWN, /* or an operator new of the promise's, with the global operator delete */
    ALLOCATOR_OWN,     /* the promise has an operator delete */
} Allocator;

Allocator allocator_of(const Coroutine *coroutine);
