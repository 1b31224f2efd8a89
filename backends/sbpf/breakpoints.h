/* The user's breakpoints, and where each falls in each program. */
#pragma once

#include "sbpf/vm.h"

typedef struct {
    GPtrArray *all;
    TargetBreakpointId last_id;
    uint64_t edition; /* grows with every change */
} VmBreakpoints;

/* Free its `all`. */
VmBreakpoints vm_breakpoints_new(void);

/* Programs share their addresses, so one at an address holds only in `current`, unless NULL. */
TargetBreakpointId vm_breakpoints_insert(VmBreakpoints *breakpoints, const BreakpointSpec *spec,
                                         const Executable *current);
void vm_breakpoints_update(VmBreakpoints *breakpoints, TargetBreakpointId id,
                           const BreakpointSpec *spec);
void vm_breakpoints_remove(VmBreakpoints *breakpoints, TargetBreakpointId id);
void vm_breakpoints_remove_all(VmBreakpoints *breakpoints);
bool vm_breakpoints_any_enabled(const VmBreakpoints *breakpoints);

const GArray *vm_breakpoints_addresses(VmBreakpoints *breakpoints, TargetBreakpointId id,
                                       const Executable *executable);
/* Adds the addresses of all that are enabled to a set. */
void vm_breakpoints_add_traps(VmBreakpoints *breakpoints, const Executable *executable,
                              GHashTable *traps);
/* Counts a hit on each enabled one at the pc whose condition is not false. False if the session is
 * going to ignore them all. */
bool vm_breakpoints_hit(VmBreakpoints *breakpoints, const Vm *vm, GArray *hits /* Hit */);
