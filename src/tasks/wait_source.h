/* What the graph of waits asks of the session. */
#pragma once

#include "decode/decoder.h"

typedef struct WaitGraph WaitGraph;

typedef struct {
    StopContext *context;
    Decoder *const *decoders;
    /* Of LogicalFrame, folded, at least `count` unless it ends before; NULL once cancelled. */
    const GArray *(*thread_stack)(void *payload, ThreadId thread, uint32_t count);
    void (*variables)(void *payload, const StackRef *stack, const LogicalFrame *frame,
                      GArray *variables /* NamedValue */);
    void *payload;
} WaitSource;
