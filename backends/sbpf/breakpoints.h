/* The user's breakpoints, and where each falls in each program. */
#pragma once

#include "sbpf/program.h"
#include "target/target.h"

typedef struct Breakpoints Breakpoints;

Breakpoints *breakpoints_new(void);
void breakpoints_free(Breakpoints *breakpoints);

/* Programs share their addresses, so one at an address holds only in `current`, unless NULL. */
TargetBreakpointId breakpoints_insert(Breakpoints *breakpoints, const BreakpointSpec *spec,
                                      const Program *current);
void breakpoints_update(Breakpoints *breakpoints, TargetBreakpointId id,
                        const BreakpointSpec *spec);
void breakpoints_remove(Breakpoints *breakpoints, TargetBreakpointId id);
/* Grows with every change. */
uint64_t breakpoints_edition(const Breakpoints *breakpoints);
bool breakpoints_any_enabled(const Breakpoints *breakpoints);

const GArray *breakpoints_addresses(Breakpoints *breakpoints, TargetBreakpointId id,
                                    const Program *program);
/* Adds the addresses of all that are enabled to a set. */
void breakpoints_add_traps(Breakpoints *breakpoints, const Program *program, GHashTable *traps);
/* Counts a hit on each enabled one there. False if the session is going to ignore them all. */
bool breakpoints_hit(Breakpoints *breakpoints, const Program *program, Address address,
                     GArray *hits /* Hit */);
