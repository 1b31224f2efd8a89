#include "threads/threads.h"

#include "threads/futex.h"
#include "threads/ids.h"
#include "threads/io.h"

typedef struct {
    Decoder base;
    StopContext *context;
    ThreadIds *ids;
} Threads;

static Decoder *create(StopContext *context) {
    const Program *program = context_program(context);
    if (!program || !program->architecture->blocking_calls) {
        return NULL;
    }
    Threads *self = g_new(Threads, 1);
    *self = (Threads){{&threads_decoder}, context, thread_ids_new(context)};
    return &self->base;
}

static void free_decoder(Decoder *decoder) {
    thread_ids_free(((Threads *)decoder)->ids);
    g_free(decoder);
}

static bool thread_wait(Decoder *decoder, ThreadId thread, bool waits, WaitEdge *edge) {
    Threads *self = (Threads *)decoder;
    BlockedCall call = {self->context, context_program(self->context), context_arena(self->context),
                        thread, .ids = self->ids};
    if (waits || !call_find(&call)) {
        return waits;
    }
    return g_str_equal(call.name, "futex") ? futex_wait(&call, edge) : io_wait(&call, &edge->wait);
}

const DecoderClass threads_decoder = {
    .name = "threads",
    .create = create,
    .free = free_decoder,
    .thread_wait = thread_wait,
};
