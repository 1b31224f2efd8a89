/* Adds what the order of the keywords says to the candidates of a function's suspension indexes. */
#pragma once

#include "coroutine/points/candidates.h"

/* `candidates_by_index` are those of the body's indexes, in rising order. With `is_complete`, every
 * await that was compiled is known to have exactly one of them. */
void order_vote(const ResumeCode *code, Candidates *const *candidates_by_index, uint32_t count,
                bool is_complete);
