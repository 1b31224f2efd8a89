/* The git thread's knowledge: it finds each file's repository, answers queries, and remembers. */
#pragma once

#include "base/progress.h"
#include "git/query.h"

typedef struct Historian Historian;

typedef struct {
    void (*warn)(void *payload, const char *message);
    /* Earlier answers about that file no longer hold. */
    void (*outdated)(void *payload, const char *file);
    void *payload;
} HistorianListener;

Historian *historian_new(const char *since, const Progress *progress, HistorianListener listener);
/* Every Commit in an answer lives until then. */
void historian_free(Historian *historian);

/* The queries are of one kind and about one file, so that one walk serves them all. */
void historian_answer(Historian *historian, Query *const *queries, size_t count);
void historian_revalidate(Historian *historian);
