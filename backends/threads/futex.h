/* A thread that sleeps on a word of memory: which object that word is part of. */
#pragma once

#include "threads/call.h"

/* False where the call is no such wait. */
bool futex_wait(const BlockedCall *call, WaitEdge *edge);
