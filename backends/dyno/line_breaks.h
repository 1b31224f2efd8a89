/* A breakpoint on FILE.chpl:LINE stops where Dyno begins to resolve a call on that line. */
#pragma once

#include "dyno/spans.h"
#include "model/breakpoint.h"

/* Leaves alone a breakpoint that has addresses already: it is in a compiled Chapel program. */
void line_break_place(StopContext *context, const BreakpointSpec *spec,
                      GArray *addresses /* Address */);
bool line_break_accepts(const ResolverStack *stack, const BreakpointSpec *spec);
