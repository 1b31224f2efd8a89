/* The variables that a coroutine frame holds, under their source names. */
#pragma once

#include "coroutine/functions/catalog.h"

/* False where the frame can no longer be read. */
bool locals_variables(Catalog *catalog, const LogicalFrame *frame,
                      GArray *variables /* NamedValue */);
