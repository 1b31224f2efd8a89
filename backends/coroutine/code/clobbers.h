/* g++ keeps values in any register across a call of a small function that leaves them alone. */
#pragma once

#include "program/program.h"

/* The registers, as in `Op.spoiled`, that a call of this address may change. `known` is a cache
 * with direct keys and values. */
uint32_t clobbers_of(Program *program, GHashTable *known, Address function);
