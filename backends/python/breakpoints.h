/* Breakpoints on Python's lines and functions. Nothing is written to the interpreter: one of the
 * processor's watchpoints tells when it fetches the line's first instruction. */
#pragma once

#include "python/interpreter.h"

/* As a function: the first line of the script. */
#define SCRIPT_START "__main__"

/* As a decoder's `plan_breakpoint`. */
StepPlan *breakpoints_plan(Python *python, const BreakpointSpec *spec, ScriptPlace *place);
