/* The addresses at which a breakpoint stops in one module, before decoders move them. */
#pragma once

#include "model/breakpoint.h"
#include "program/module.h"

G_BEGIN_DECLS

/* Appends load addresses, each once and in order. Gives the line of the first, where it is known.
 */
Position module_locate(const Module *module, const BreakpointSpec *spec,
                       GArray *addresses /* Address */);

G_END_DECLS
