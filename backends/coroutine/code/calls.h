/* What the calls in a coroutine's code do, beyond what their instructions say. */
#pragma once

#include "coroutine/code/flow.h"

/* A call that never returns becomes OP_TRAP. One of g++'s spoils only what its callee does. */
void calls_refine(Program *program, Compiler compiler, Flow *flow);
