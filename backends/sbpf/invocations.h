/* The accounts and the data of each program in a chain of invocations. */
#pragma once

#include "sbpf/level.h"

/* Innermost first, and without those whose input is not Solana's. What this reads stays readable
 * while a VM cannot answer. */
void invocations_list(const GPtrArray *levels, Arena *arena, GArray *invocations /* Invocation */);
