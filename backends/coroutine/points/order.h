/* Adds what the order of the keywords says to the ballots of a function's suspension indexes. */
#pragma once

#include "coroutine/points/ballot.h"

/* `ballots` are those of the body's indexes, in rising order. With `is_complete`, every await
 * that was compiled is known to have exactly one of them. */
void order_vote(const Jury *jury, Ballot *const *ballots, uint32_t count, bool is_complete);
