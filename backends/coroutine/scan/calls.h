/* Whether an awaiter's text or code calls the function of a frame that claims to be its child. */
#pragma once

#include "coroutine/scan/headers.h"

/* Clang leaves no mark on a frame that it destroys. A child that lay within a cancelled parent
 * therefore looks alive again once a new parent gets the same block. The source can tell: it is
 * alive if the parent waits at a call of it, and dead if such a call is only awaited elsewhere. */
Trust trust_by_source(StopContext *context, const LogicalFrame *awaiter, const char *function);

/* Whether the awaiter's code puts a frame of that function within a frame of its own. */
bool creates_nested(const Coroutine *awaiter, const Coroutine *child);
