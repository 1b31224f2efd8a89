/* Makes a line breakpoint stop once each time that its line is begun. */
#pragma once

#include "decode/stop_context.h"

/* Replaces the target's addresses by the line's beginnings. A function's move past its prologue. */
void line_stops_place(StopContext *context, const BreakpointSpec *spec,
                      GArray *addresses /* Address */);

/* Whether a hit begins the line. `expected` is the breakpoint's own table, which starts empty. */
bool line_stops_accept(StopContext *context, const BreakpointSpec *spec, ThreadId thread,
                       GHashTable *expected);
/* The thread's native frame that is on the line: inlined calls may begin at the same address. */
uint32_t line_stops_frame(StopContext *context, const BreakpointSpec *spec, ThreadId thread);
