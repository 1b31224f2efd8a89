/* The git thread's side of the annotator: finds each file's repository, and answers queries. */
#pragma once

#include "base/progress.h"
#include "git/query.h"

typedef struct Worker Worker;

typedef struct {
    void (*warn)(void *payload, const char *message);
    /* Earlier answers about that file no longer hold. */
    void (*outdated)(void *payload, const char *file);
    void *payload;
} WorkerListener;

Worker *worker_new(const char *since, const Progress *progress, WorkerListener listener);
/* Every Commit in an answer lives until then. */
void worker_free(Worker *worker);

/* The queries are of one kind and about one file, so that one walk serves them all. */
void worker_answer(Worker *worker, Query *const *queries, size_t count);
void worker_revalidate(Worker *worker);
