/* Moves breakpoints out of the code that a compiler adds around a coroutine's body. */
#pragma once

#include "coroutine/functions/catalog.h"

/* As a decoder's `place_breakpoint`. */
void placement_adjust(Catalog *catalog, const BreakpointSpec *spec, GArray *addresses);
/* As a decoder's `accept_hit`. */
bool placement_accepts(Catalog *catalog, const BreakpointSpec *spec, ThreadId thread);
