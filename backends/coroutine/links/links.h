/* Who awaits whom, from the pointers that a frame keeps. No member is known by name, but for
 * the exceptions in libraries.h. */
#pragma once

#include "coroutine/links/trace.h"

extern const char NOTE_NOT_FOUND[];
extern const char NOTE_INFERRED_AWAIT[]; /* stands on the awaiter */

typedef struct Links Links;

typedef enum {
    LINK_FOUND,
    LINK_ROOT,    /* no link was seen; roots.h says what that means */
    LINK_UNKNOWN, /* something may await it, by a link that cannot be followed */
    LINK_DAMAGED, /* where a handle belongs, there is a pointer to no frame */
} LinkStatus;

typedef struct {
    LinkStatus status;
    const char *note;   /* a constant sentence for the last two, to stand on the frame; else NULL */
    Address wild;       /* with LINK_DAMAGED */
    bool is_inferred;   /* with LINK_FOUND */
    bool is_direct;     /* likewise: it took no trace */
    bool is_mutual;     /* likewise: the trace also leads back */
    const Trace *trace; /* without it, until the next search; or NULL */
} LinkResult;

/* The catalog's `links`. */
Links *links_new(void);
void links_free(Links *links);

/* Appends the frames that await this one directly, best first, each once. After a function's
 * first frame, no type is looked at again. */
LinkResult links_awaiters(const CoroutineFrame *frame, GArray *awaiters /* CoroutineFrame */);

/* A shortcut for a frame whose first `size` bytes are at hand. With true, an `*awaiter` of 0 means
 * LINK_ROOT, and any other is the only awaiter provided that a waiting frame starts there. In
 * every other case, ask `links_awaiters`. */
bool links_find_quickly(const Coroutine *coroutine, Address frame, const uint8_t *bytes,
                        size_t size, Address *awaiter);
