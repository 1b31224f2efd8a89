/* Watches a step for C++ exceptions, so that its end can say what was thrown. */
#pragma once

#include "decode/step_plan.h"
#include "decode/stop_context.h"

/* The function that each handler calls first; 0 in a program that has none. */
Address throws_catch_start(Program *program);

/* It arrives only where the program aborts for an exception. NULL where none can be thrown. A
 * handler in a frame beyond `cfa` means that the exception has left the frame that is stepped. */
StepPlan *throws_watch_new(StopContext *context, ThreadId thread, Address cfa);
/* What to tell of a step that has ended on that thread, or NULL. */
const char *throws_watch_outcome(StepPlan *plan, ThreadId thread);
