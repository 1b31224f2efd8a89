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

/* Whether the program has a global operator new of its own. */
bool allocator_is_replaced(Program *program);
