/* Follows a frame's pointers, through receivers, operation states, callbacks and shared results, to
 * a frame that waits at the other end. */
#pragma once

#include "coroutine/links/evidence.h"

enum {
    TRACE_OBJECT_LIMIT = 64,
    TRACE_AWAITER_LIMIT = 8,
};

typedef struct {
    CoroutineFrame frame;
    bool is_sure;
    bool is_mutual; /* the way also leads back, so the traced frame is no leftover */
} TracedAwaiter;

typedef struct {
    TracedAwaiter awaiters[TRACE_AWAITER_LIMIT]; /* some may lie below the frame, not above */
    uint32_t awaiter_count;
    Extent objects[TRACE_OBJECT_LIMIT]; /* that were reached outside the frame */
    uint32_t object_count;
    const Coroutine *spawner; /* it holds what the frame reports to, and waits at something else */
    Address doubted;   /* the first frame of no known layout into which the way has led in vain */
    bool has_callback; /* one is set */
    bool has_doubt;    /* a frame was met that nothing confirms */
} Trace;

/* Whether it may run a task for another coroutine: it is a library's, or it takes a task or a
 * handle. The parameters of any other lead to channels and locks, whose waiters do not await it. */
bool is_helper(const Coroutine *coroutine);

/* Starts from the promise, and for a helper goes on from its parameters. */
void trace_awaiters(const CoroutineFrame *frame, bool from_parameters, Trace *trace);
