/* The parameters and locals that a coroutine's source declares, and where each is alive. */
#pragma once

#include "coroutine/catalog.h"

typedef struct {
    const char *name;
    uint32_t line; /* 0 for a parameter */
    uint32_t column;
    uint64_t offset; /* in the frame, if the debug info seems to say; else 0 */
} Declaration;

/* Appends them, `this` included, from the resume function's debug info. */
void declarations_read(Catalog *catalog, const Coroutine *coroutine,
                       GArray *declarations /* Declaration */);

/* Who allocates a coroutine's frames. A later one allows more. */
typedef enum {
    ALLOCATOR_GLOBAL,
    ALLOCATOR_UNKNOWN, /* or an operator new of the promise's, with the global operator delete */
    ALLOCATOR_OWN,     /* the promise has an operator delete */
} Allocator;

Allocator declarations_allocator(Catalog *catalog, const Coroutine *coroutine);

/* Whether the variable has been initialised and not yet destroyed at a place in its function.
 * Without the source, which may be NULL, only the first can be told. */
bool declaration_is_alive(const Declaration *declaration, const struct Source *source,
                          Position position);
