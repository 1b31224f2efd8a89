#include "git/annotator.h"

#include "base/intern.h"
#include "base/mailbox.h"
#include "base/thread.h"
#include "git/libgit2.h"
#include "git/worker.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum {
    NOT_ASKED = -1,
    JOIN_TIMEOUT_MS = 50,
};

typedef struct {
    Query query; /* first, so that it leads back to its entry */
    /* The caller's alone. */
    bool ready;
    int asked; /* the highest priority since the last dispatch */
    /* Under the lock. */
    bool taken; /* by the git thread, or on its way back */
    int priority;
} Entry;

/* Once the caller has let go, the git thread frees it all. */
struct Annotator {
    pthread_t thread;
    const char *since;
    Mailbox *mailbox;
    Progress *progress;

    /* The caller's alone. */
    GHashTable *entries;   /* by QueryKey */
    GPtrArray *unfinished; /* those that are not ready, in the order asked */
    GHashTable *warnings_seen;
    GQueue warnings;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    GPtrArray *queue; /* of Entry */
    GPtrArray *batch; /* those being worked on */
    bool revalidating;
    bool leaving;
};

static guint key_hash(const void *pointer) {
    const QueryKey *key = pointer;
    return g_direct_hash(key->place.file) * 31 + key->place.line;
}

static gboolean key_equal(const void *left, const void *right) {
    const QueryKey *a = left;
    const QueryKey *b = right;
    return a->kind == b->kind && a->function_line == b->function_line &&
           a->place.file == b->place.file && a->place.commit == b->place.commit &&
           a->place.path == b->place.path && a->place.line == b->place.line;
}

static void entry_free(void *data) {
    Entry *entry = data;
    arena_unref(entry->query.arena);
    g_free(entry);
}

static Entry *most_urgent(const GPtrArray *entries) {
    Entry *chosen = NULL;
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        chosen = !chosen || entry->priority > chosen->priority ? entry : chosen;
    }
    return chosen;
}

/* The most urgent entry, and those like it that the same walk serves. */
static void take_batch(Annotator *annotator) {
    GPtrArray *queue = annotator->queue;
    const Entry *first = most_urgent(queue);
    guint kept = 0;
    for (guint i = 0; i < queue->len; i++) {
        Entry *entry = queue->pdata[i];
        const QueryKey *key = &entry->query.key;
        if (entry->priority == first->priority && key->kind == first->query.key.kind &&
            key->place.file == first->query.key.place.file) {
            entry->taken = true;
            g_ptr_array_add(annotator->batch, entry);
        } else {
            queue->pdata[kept++] = entry;
        }
    }
    g_ptr_array_set_size(queue, (int)kept);
}

/* Called with the lock, which it lets go while it works. */
static void work(Annotator *annotator, Worker *worker) {
    GPtrArray *batch = annotator->batch;
    if (annotator->revalidating) {
        annotator->revalidating = false;
    } else {
        take_batch(annotator);
    }
    progress_reset(annotator->progress);
    pthread_mutex_unlock(&annotator->lock);
    if (batch->len > 0) {
        worker_answer(worker, (Query *const *)batch->pdata, batch->len);
    } else {
        worker_revalidate(worker);
    }
    pthread_mutex_lock(&annotator->lock);
    for (guint i = 0; i < batch->len; i++) {
        worker_post(worker, (WorkerMessage){.query = batch->pdata[i]});
    }
    g_ptr_array_set_size(batch, 0);
}

static void destroy(Annotator *annotator) {
    g_ptr_array_unref(annotator->batch);
    g_ptr_array_unref(annotator->queue);
    pthread_cond_destroy(&annotator->wake);
    pthread_mutex_destroy(&annotator->lock);
    g_queue_clear(&annotator->warnings);
    g_hash_table_unref(annotator->warnings_seen);
    g_ptr_array_unref(annotator->unfinished);
    g_hash_table_unref(annotator->entries);
    progress_free(annotator->progress);
    mailbox_free(annotator->mailbox);
    g_free(annotator);
}

static void *run(void *data) {
    Annotator *annotator = data;
    Worker *worker = worker_new(annotator->since, annotator->progress, annotator->mailbox);
    pthread_mutex_lock(&annotator->lock);
    while (!annotator->leaving) {
        if (annotator->revalidating || annotator->queue->len > 0) {
            work(annotator, worker);
        } else {
            pthread_cond_wait(&annotator->wake, &annotator->lock);
        }
    }
    pthread_mutex_unlock(&annotator->lock);
    worker_free(worker);
    destroy(annotator);
    return NULL;
}

Annotator *annotator_new(const char *since) {
    Annotator *annotator = g_new(Annotator, 1);
    *annotator = (Annotator){
        .since = intern(since),
        .mailbox = mailbox_new(g_free),
        .progress = progress_new(NULL, NULL),
        .entries = g_hash_table_new_full(key_hash, key_equal, NULL, entry_free),
        .unfinished = g_ptr_array_new(),
        .warnings_seen = g_hash_table_new(NULL, NULL),
        .queue = g_ptr_array_new(),
        .batch = g_ptr_array_new(),
    };
    pthread_mutex_init(&annotator->lock, NULL);
    pthread_cond_init(&annotator->wake, NULL);
    annotator->thread = thread_start("git", run, annotator);
    return annotator;
}

void annotator_free(Annotator *annotator) {
    if (!annotator) {
        return;
    }
    pthread_t thread = annotator->thread;
    pthread_mutex_lock(&annotator->lock);
    annotator->leaving = true;
    progress_cancel(annotator->progress);
    pthread_cond_signal(&annotator->wake);
    pthread_mutex_unlock(&annotator->lock);

    if (!thread_ends_within(thread, JOIN_TIMEOUT_MS)) {
        libgit2_start(); /* the libraries behind libgit2 add their exit handlers as they start */
        thread_abandon(thread);
    }
}

static const Query *look_up(Annotator *annotator, QueryKey key, GitPriority priority) {
    key.place.file = intern(key.place.file);
    key.place.commit = intern(key.place.commit);
    key.place.path = intern(key.place.path);
    Entry *entry = g_hash_table_lookup(annotator->entries, &key);
    if (!entry) {
        entry = g_new0(Entry, 1);
        entry->query.key = key;
        g_hash_table_insert(annotator->entries, &entry->query.key, entry);
        g_ptr_array_add(annotator->unfinished, entry);
    }
    entry->asked = MAX(entry->asked, (int)priority);
    return entry->ready ? &entry->query : NULL;
}

const Annotation *annotator_line(Annotator *annotator, const char *file, uint32_t line,
                                 uint32_t function_line, GitPriority priority) {
    static const Annotation none;
    if (!file || line == 0) {
        return &none;
    }
    QueryKey key = {QUERY_LINE, {.file = file, .line = line}, annotator->since ? function_line : 0};
    const Query *query = look_up(annotator, key, priority);
    return query ? &query->line : NULL;
}

const FileBlame *annotator_file(Annotator *annotator, const char *file, GitPriority priority) {
    static const FileBlame none;
    if (!file) {
        return &none;
    }
    const Query *query = look_up(annotator, (QueryKey){QUERY_FILE, {.file = file}}, priority);
    return query ? &query->file : NULL;
}

const Change *annotator_change(Annotator *annotator, const ChangeRef *ref) {
    static const Change none = {.problem = "There is no source line here"};
    if (!ref->file || ref->line == 0) {
        return &none;
    }
    const Query *query = look_up(annotator, (QueryKey){QUERY_CHANGE, *ref}, GIT_PRIORITY_SELECTED);
    return query ? &query->change : NULL;
}

/* Makes the queue hold what was asked for, and forgets the rest. */
static void requeue(Annotator *annotator) {
    GPtrArray *unfinished = annotator->unfinished;
    guint kept = 0;
    pthread_mutex_lock(&annotator->lock);
    g_ptr_array_set_size(annotator->queue, 0);
    for (guint i = 0; i < unfinished->len; i++) {
        Entry *entry = unfinished->pdata[i];
        entry->priority = entry->asked;
        if (!entry->taken && entry->asked == NOT_ASKED) {
            g_hash_table_remove(annotator->entries, &entry->query.key);
            continue;
        }
        if (!entry->taken) {
            g_ptr_array_add(annotator->queue, entry);
        }
        unfinished->pdata[kept++] = entry;
    }
    g_ptr_array_set_size(unfinished, (int)kept);

    const Entry *running = most_urgent(annotator->batch);
    const Entry *next = most_urgent(annotator->queue);
    if (running &&
        (running->priority == NOT_ASKED || (next && next->priority > running->priority))) {
        progress_cancel(annotator->progress);
    }
    if (next) {
        pthread_cond_signal(&annotator->wake);
    }
    pthread_mutex_unlock(&annotator->lock);
}

void annotator_dispatch(Annotator *annotator) {
    requeue(annotator);
    for (guint i = 0; i < annotator->unfinished->len; i++) {
        ((Entry *)annotator->unfinished->pdata[i])->asked = NOT_ASKED;
    }
}

int annotator_fd(const Annotator *annotator) {
    return mailbox_fd(annotator->mailbox);
}

static gboolean is_answer_about(G_GNUC_UNUSED void *key, void *value, void *file) {
    const Entry *entry = value;
    return entry->ready && entry->query.key.place.file == file;
}

static void read_message(Annotator *annotator, const WorkerMessage *message) {
    Entry *entry = (Entry *)message->query;
    if (entry) {
        entry->taken = false;
        entry->ready = entry->query.answered;
        if (entry->ready) {
            g_ptr_array_remove(annotator->unfinished, entry);
        }
    } else if (message->outdated_file) {
        g_hash_table_foreach_remove(annotator->entries, is_answer_about,
                                    (void *)message->outdated_file);
    } else if (g_hash_table_add(annotator->warnings_seen, (void *)message->warning)) {
        g_queue_push_tail(&annotator->warnings, (void *)message->warning);
    }
}

bool annotator_collect(Annotator *annotator) {
    bool any = false;
    for (WorkerMessage *message; (message = mailbox_take(annotator->mailbox)); any = true) {
        read_message(annotator, message);
        g_free(message);
    }
    return any;
}

bool annotator_wait(Annotator *annotator, int cancel_fd) {
    for (requeue(annotator); annotator->unfinished->len > 0; requeue(annotator)) {
        struct pollfd watched[] = {{annotator_fd(annotator), POLLIN, 0}, {cancel_fd, POLLIN, 0}};
        if ((poll(watched, G_N_ELEMENTS(watched), -1) < 0 && errno != EINTR) ||
            watched[1].revents) {
            return false;
        }
        annotator_collect(annotator);
    }
    return true;
}

void annotator_revalidate(Annotator *annotator) {
    pthread_mutex_lock(&annotator->lock);
    annotator->revalidating = true;
    pthread_cond_signal(&annotator->wake);
    pthread_mutex_unlock(&annotator->lock);
}

char *annotator_take_warning(Annotator *annotator) {
    return g_strdup(g_queue_pop_head(&annotator->warnings));
}
