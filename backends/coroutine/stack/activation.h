/* A coroutine's code on a thread's stack, and the frame on which that code works. */
#pragma once

#include "coroutine/frames/frame.h"
#include "coroutine/lines/body.h"

typedef struct {
    const Coroutine *coroutine;
    CodeRole role;
    ThreadId thread;
    /* Its native frames: g++'s ramp and destroy function call the resume function. */
    uint32_t first;
    uint32_t last;
    bool has_ramp; /* it has not suspended yet, so its caller is the next frame outward */
    Address pc;    /* within the instruction that is running, or that made the call */
    bool is_innermost;
    Site site;
    Body *body; /* NULL unless the next is one of its nodes */
    uint32_t node;
} Activation;

/* Whether that native frame is a coroutine's own level, rather than a call inlined into it. */
bool activation_at(Catalog *catalog, ThreadId thread, uint32_t index, Activation *activation);

/* Whether it has suspended or finished, and is only still in the call that passed control on. */
bool activation_is_suspended(const Activation *activation);

typedef enum {
    FOUND_NOTHING,
    FOUND_LIKELY, /* by a search that could have met another instance */
    FOUND_SURELY,
} Certainty;

Certainty activation_frame(const Activation *activation, CoroutineFrame *frame);

/* The same for a thread that is about to run this node. It unwinds nothing. */
Certainty activation_frame_at_node(Body *body, ThreadId thread, uint32_t node,
                                   CoroutineFrame *frame);

/* Its logical frame, at whatever instruction it stands. `frame` counts unless the certainty is
 * FOUND_NOTHING. */
LogicalFrame activation_logical(const Activation *activation, Certainty certainty,
                                const CoroutineFrame *frame);
