/* The session's side of a plan's traps. */
#pragma once

#include "decode/step_plan.h"
#include "target/target.h"

Traps *traps_new(Target *target);
/* Leaves them in the target: clear them first if it lives on. */
void traps_free(Traps *traps);

/* Where that breakpoint of the target is a trap, its address; else 0. */
Address traps_address_of(const Traps *traps, TargetBreakpointId id);
