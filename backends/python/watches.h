/* The bytes to watch for the interpreter's moves, which make no native call. */
#pragma once

#include "python/states.h"

#define WATCHES_ARE_USED_UP                                                                        \
    "Python's breakpoints and steps need the processor's watchpoints, and too few are free: of "   \
    "the usual four, a breakpoint takes one or more, and a step two"

/* Written as each instruction of that frame begins. */
static inline Access watches_instruction(const Python *python, Address frame) {
    return (Access){frame + python->at.frame_instruction};
}

/* Read as that instruction is fetched. It is the argument, since one that has been joined to the
 * instruction before has only that read. */
static inline Access watches_fetch(const Python *python, Address code, int64_t unit) {
    return (Access){code + python->at.code_units + (Address)unit * UNIT + 1, true};
}

/* Touched when that frame of the thread's stack ends, by a return or an exception, and seldom else.
 */
Access watches_end(Python *python, const PythonStack *stack, uint32_t index);
/* Of a generator or a coroutine: written when it suspends, resumes or ends. */
Access watches_state(const Python *python, Address generator);
/* NULL, or why these would miss what the interpreter does with that code. */
const char *watches_refusal(Python *python, Address code);
