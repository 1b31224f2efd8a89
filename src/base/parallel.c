#include "base/parallel.h"

#include "base/thread.h"

#include <stdatomic.h>

enum {
    /* Beyond this, memory is the limit. */
    WORKER_LIMIT = 32,
};

typedef struct {
    const ParallelWork *work;
    atomic_size_t next;
    atomic_uint workers;
    atomic_bool has_failed;
} Queue;

unsigned parallel_workers(void) {
    return MIN(g_get_num_processors(), WORKER_LIMIT);
}

static void take_jobs(Queue *queue, unsigned worker) {
    const ParallelWork *work = queue->work;
    for (size_t index; !queue->has_failed && (index = queue->next++) < work->count;) {
        if (worker == 0) {
            progress_report(work->progress, work->what, index, work->count);
        }
        if (!work->run(work->payload, worker, index)) {
            queue->has_failed = true;
        }
    }
}

static void *run_worker(void *payload) {
    Queue *queue = payload;
    take_jobs(queue, ++queue->workers);
    return NULL;
}

bool parallel_run(const ParallelWork *work) {
    Queue queue = {work};
    pthread_t threads[WORKER_LIMIT];
    size_t count = MIN(MIN(work->workers, WORKER_LIMIT), work->count);
    for (size_t i = 1; i < count; i++) {
        threads[i] = thread_start("worker", run_worker, &queue);
    }
    take_jobs(&queue, 0);
    for (size_t i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    return !queue.has_failed;
}
