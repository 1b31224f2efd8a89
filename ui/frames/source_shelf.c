#include "frames/source_shelf.h"

#include "base/mailbox.h"
#include "base/thread.h"
#include "source/text_file.h"

#include <string.h>

enum {
    KEPT_FILES = 16,
    /* A file up to this size is read in a millisecond or two. */
    QUICK_BYTES = 128 * 1024,
};

typedef struct {
    char *path;
    Source *source;
    GError *error;
    Mailbox *done;
} Reading;

struct SourceShelf {
    GQueue sources; /* the latest first */
    Mailbox *done;
    bool busy;
    pthread_t thread;
    Reading *finished;
};

static void free_reading(void *element) {
    Reading *reading = element;
    g_free(reading->path);
    g_clear_pointer(&reading->source, source_unref);
    g_clear_error(&reading->error);
    g_free(reading);
}

SourceShelf *source_shelf_new(void) {
    SourceShelf *shelf = g_new0(SourceShelf, 1);
    shelf->done = mailbox_new(free_reading);
    return shelf;
}

void source_shelf_free(SourceShelf *shelf) {
    if (shelf->busy) {
        pthread_join(shelf->thread, NULL);
    }
    mailbox_free(shelf->done);
    g_clear_pointer(&shelf->finished, free_reading);
    g_queue_clear_full(&shelf->sources, (GDestroyNotify)source_unref);
    g_free(shelf);
}

static Source *put_first(SourceShelf *shelf, Source *source) {
    if (!source) {
        return NULL;
    }
    g_queue_push_head(&shelf->sources, source);
    if (shelf->sources.length > KEPT_FILES) {
        source_unref(g_queue_pop_tail(&shelf->sources));
    }
    return source_ref(source);
}

static Source *take_if_fresh(SourceShelf *shelf, const char *path) {
    for (GList *link = shelf->sources.head; link; link = link->next) {
        if (strcmp(source_name(link->data), path) == 0) {
            g_autoptr(Source) source = link->data;
            g_queue_delete_link(&shelf->sources, link);
            return source_is_stale(source) ? NULL : g_steal_pointer(&source);
        }
    }
    return NULL;
}

static void *read_file(void *payload) {
    Reading *reading = payload;
    reading->source = source_load(reading->path, &reading->error);
    mailbox_post(reading->done, reading);
    return NULL;
}

static Source *take_finished(SourceShelf *shelf, GError **error) {
    Source *source = g_steal_pointer(&shelf->finished->source);
    if (!source) {
        g_propagate_error(error, g_steal_pointer(&shelf->finished->error));
    }
    g_clear_pointer(&shelf->finished, free_reading);
    return source;
}

static void start_reading(SourceShelf *shelf, const char *path) {
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){.path = g_strdup(path), .done = shelf->done};
    shelf->thread = thread_start("source", read_file, reading);
    shelf->busy = true;
}

Source *source_shelf_get(SourceShelf *shelf, const char *path, GError **error) {
    Source *source = take_if_fresh(shelf, path);
    if (source) {
        return put_first(shelf, source);
    }
    if (shelf->finished && strcmp(shelf->finished->path, path) == 0) {
        return put_first(shelf, take_finished(shelf, error));
    }
    int64_t size = file_stamp(path).size;
    if (size <= QUICK_BYTES || size > SOURCE_SIZE_LIMIT) {
        return put_first(shelf, source_load(path, error));
    }
    if (!shelf->busy) {
        start_reading(shelf, path);
    }
    return NULL;
}

int source_shelf_fd(const SourceShelf *shelf) {
    return mailbox_fd(shelf->done);
}

void source_shelf_collect(SourceShelf *shelf) {
    Reading *reading = mailbox_take(shelf->done);
    if (reading) {
        pthread_join(shelf->thread, NULL);
        shelf->busy = false;
        g_clear_pointer(&shelf->finished, free_reading);
        shelf->finished = reading;
    }
}
