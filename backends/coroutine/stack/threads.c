#include "coroutine/stack/threads.h"

#include "coroutine/stack/activation.h"

enum {
    /* A thread that has overflowed its stack need not be read whole for a listing. */
    LISTED_DEPTH_LIMIT = 20000,
};

static void list_thread(Catalog *catalog, ThreadId thread, GArray *frames) {
    StopContext *context = catalog->context;
    bool has_inner = false;
    for (uint32_t index = 0; index < LISTED_DEPTH_LIMIT && context_frame(context, thread, index);
         index++) {
        Activation activation;
        CoroutineFrame frame;
        if (!activation_at(catalog, thread, index, &activation)) {
            continue;
        }
        index = activation.last;
        Certainty certainty = has_inner && activation_is_suspended(&activation)
                                  ? FOUND_NOTHING
                                  : activation_frame(&activation, &frame);
        if (certainty != FOUND_NOTHING) {
            LogicalFrame logical = activation_logical(&activation, certainty, &frame);
            g_array_append_val(frames, logical);
        }
        has_inner = true;
    }
}

GArray *threads_list_running(Catalog *catalog) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(LogicalFrame));
    uint32_t count;
    const Thread *threads = context_threads(catalog->context, &count);
    for (uint32_t i = 0; i < count; i++) {
        list_thread(catalog, threads[i].id, frames);
    }
    return frames;
}
