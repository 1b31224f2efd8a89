/* A breakpoint on FILE.chpl:LINE stops where Dyno begins to resolve a call on that line. */
#pragma once

#include "dyno/spans.h"
#include "model/breakpoint.h"

/* Leaves alone a breakpoint that has addresses already: it is in a compiled Chapel program. */
void line_break_place(StopContext *context, const BreakpointSpec *spec,
                      GArray *addresses /* Address */);
bool line_break_accepts(const ResolverStack *stack, const BreakpointSpec *spec);
/* From the innermost function alone: true where the call is surely on another line. Of the stop's
 * context it reads only the options. */
bool line_break_rejects(const ResolverStack *stack, const BreakpointSpec *spec);
