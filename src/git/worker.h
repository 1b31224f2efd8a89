/* The git thread's side of the annotator: finds each file's repository, and answers queries. */
#pragma once

#include "base/arena.h"
#include "base/mailbox.h"
#include "base/progress.h"
#include "git/annotation.h"

typedef enum {
    QUERY_LINE,
    QUERY_FILE,
    QUERY_CHANGE,
} QueryKind;

/* What is asked. Strings are interned, and it never changes. */
typedef struct {
    QueryKind kind;
    ChangeRef place;
    uint32_t function_line;
} QueryKey;

/* The git thread has it from when it takes it until it posts it back. */
typedef struct {
    QueryKey key;

    bool answered; /* false where the work was cancelled */
    Arena *arena;  /* for a file's or a change's answer */
    union {
        Annotation line;
        FileBlame file;
        Change change;
    };
} Query;

/* From the git thread. One of the three is set, and strings are interned. */
typedef struct {
    Query *query;
    const char *warning;
    const char *outdated_file; /* earlier answers about it no longer hold */
} WorkerMessage;

typedef struct Worker Worker;

/* Borrows its arguments. */
Worker *worker_new(const char *since, const Progress *progress, Mailbox *messages);
/* Every Commit in an answer lives until then. */
void worker_free(Worker *worker);

void worker_post(const Worker *worker, WorkerMessage message);
/* The queries are of one kind and about one file, so that one walk serves them all. */
void worker_answer(Worker *worker, Query *const *queries, size_t count);
void worker_revalidate(Worker *worker);
