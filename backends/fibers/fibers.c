#include "fibers/fibers.h"

#include "fibers/qthreads.h"
#include "fibers/scan.h"
#include "fibers/waits.h"

typedef struct {
    Decoder base;
    StopContext *context;
    FiberWaits *waits;
} Fibers;

static Decoder *create(StopContext *context) {
    if (!fibers_may_exist(context_program(context))) {
        return NULL;
    }
    Fibers *self = g_new(Fibers, 1);
    *self = (Fibers){{&fibers_decoder}, context, fiber_waits_new(context)};
    return &self->base;
}

static void destroy(Decoder *decoder) {
    fiber_waits_free(((Fibers *)decoder)->waits);
    g_free(decoder);
}

static bool list_fibers(Decoder *decoder) {
    return fibers_scan(((Fibers *)decoder)->context);
}

static bool fiber_wait(Decoder *decoder, Fiber *fiber, WaitEdge *edge) {
    return fiber_waits_read(((Fibers *)decoder)->waits, fiber, edge);
}

static bool thread_wait(Decoder *decoder, ThreadId thread, bool waits, WaitEdge *edge) {
    if (waits) {
        qthreads_mend_wait(((Fibers *)decoder)->context, thread, edge);
    }
    return waits;
}

const DecoderClass fibers_decoder = {
    .name = "fibers",
    .create = create,
    .free = destroy,
    .list_fibers = list_fibers,
    .fiber_wait = fiber_wait,
    .thread_wait = thread_wait,
};
