/* Threads, tasks and their waits as the user sees them. */
#pragma once

#include "tasks/graph_state.h"

/* A task's frame stands for a chain through it, or for the thread that runs one. With `selects`,
 * the party's frame is that very one; else it is the innermost that is not folded. */
Party party_of(WaitGraph *graph, Actor actor, bool selects);
/* Where a frame waits for several things, the one with `key` is meant; 0 leaves that open. */
const Wait *party_wait(WaitGraph *graph, Actor actor, Address key);
