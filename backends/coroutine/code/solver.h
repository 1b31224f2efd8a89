/* Finds the blocks of a coroutine's code, and what is known at the start of each. */
#pragma once

#include "coroutine/code/flow.h"

typedef struct Solver Solver;

/* The flow's nodes need only their instructions. `resume` is the coroutine's. */
Solver *solver_new(Program *program, Address resume, const Flow *flow);
void solver_free(Solver *solver);

/* False in a block that nothing reaches. */
bool solver_starts_block(const Solver *solver, uint32_t node);
NodeList solver_handlers(const Solver *solver, Arena *arena);
Assumptions solver_assumptions(const Solver *solver, uint32_t node);

typedef void Observer(void *payload, uint32_t node, const Machine *before);

/* Runs the block that starts there, and returns its last node. `observe` may be NULL. */
uint32_t solver_run(const Solver *solver, uint32_t leader, Machine *machine, Observer *observe,
                    void *payload);
/* Appends the successors of a block's last node, given the machine after it. */
void solver_targets(Solver *solver, uint32_t node, const Machine *machine,
                    GArray *targets /* uint32_t */);
