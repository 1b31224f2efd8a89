/* Why a chain ends where it does. */
#pragma once

#include "coroutine/links/holders.h"
#include "coroutine/links/links.h"

/* Just one of the sentences is set. Each is the same pointer throughout a stop. */
typedef struct {
    const char *root; /* why nothing awaits the frame */
    const char *note; /* why its awaiter is not known */
    const Holder *holder;
} ChainEnd;

/* For a frame of which `links_awaiters` has just found no awaiter, with that result. */
ChainEnd chain_end(const CoroutineFrame *frame, const LinkResult *link);
