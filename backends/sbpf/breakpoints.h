/* The user's breakpoints, and where each falls in each program. */
#pragma once

#include "sbpf/executable.h"
#include "target/target.h"

typedef struct VmBreakpoints VmBreakpoints;

VmBreakpoints *vm_breakpoints_new(void);
void vm_breakpoints_free(VmBreakpoints *breakpoints);

/* Programs share their addresses, so one at an address holds only in `current`, unless NULL. */
TargetBreakpointId vm_breakpoints_insert(VmBreakpoints *breakpoints, const BreakpointSpec *spec,
                                         const Executable *current);
void vm_breakpoints_update(VmBreakpoints *breakpoints, TargetBreakpointId id,
                           const BreakpointSpec *spec);
void vm_breakpoints_remove(VmBreakpoints *breakpoints, TargetBreakpointId id);
/* Grows with every change. */
uint64_t vm_breakpoints_edition(const VmBreakpoints *breakpoints);
bool vm_breakpoints_any_enabled(const VmBreakpoints *breakpoints);

const GArray *vm_breakpoints_addresses(VmBreakpoints *breakpoints, TargetBreakpointId id,
                                       const Executable *program);
/* Adds the addresses of all that are enabled to a set. */
void vm_breakpoints_add_traps(VmBreakpoints *breakpoints, const Executable *program,
                              GHashTable *traps);
/* Counts a hit on each enabled one there whose condition is not false. False if the session is
 * going to ignore them all. */
bool vm_breakpoints_hit(VmBreakpoints *breakpoints, const Executable *program, Address address,
                        const TargetSetup *setup, GArray *hits /* Hit */);
