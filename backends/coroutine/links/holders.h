/* The threads that block on a chain, and the functions whose variables own one. */
#pragma once

#include "coroutine/links/trace.h"

typedef struct Holders Holders;

typedef struct {
    ThreadId thread;
    bool blocks;
    const char *sentence; /* for the chain's last frame; in the stop's arena */
    /* Where it blocks. */
    uint32_t outermost; /* the native frame of `sync_wait` or its like */
    GArray *words;      /* Address: what the variables of those frames hold */
    GArray *extents;    /* Extent: where they lie, and the word on which the thread sleeps */
} Holder;

/* The catalog's `holders`. They are read when a stop first needs them. */
Holders *holders_new(void);
void holders_free(Holders *holders);

/* The one that has either address in a variable; or NULL. */
const Holder *holders_name(Catalog *catalog, Address frame, Address promise);
/* Of a frame that no other awaits; NULL where there is none. `trace` may be NULL. */
const Holder *holder_of(const CoroutineFrame *frame, const Trace *trace);
/* The one that blocks in that native frame, where this is the outermost of its wait; or NULL. */
const Holder *holder_blocked_in(Catalog *catalog, ThreadId thread, uint32_t index);
