/* The parameters and locals that a coroutine's source declares, and where each is alive. */
#pragma once

#include "coroutine/functions/catalog.h"

typedef struct {
    const char *name;
    Position position; /* without a file; its line is 0 for a parameter */
    uint64_t offset;   /* in the frame, if the debug info seems to say; else 0 */
} Declaration;

/* Appends them, `this` included, from the resume function's debug info. */
void declarations_read(Catalog *catalog, const Coroutine *coroutine,
                       GArray *declarations /* Declaration */);

/* Whether the variable has been initialised and not yet destroyed at a place in its function.
 * Without the source, which may be NULL, only the first can be told. */
bool declaration_is_alive(const Declaration *declaration, const struct Source *source,
                          Position position);
