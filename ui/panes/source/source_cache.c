#include "panes/source/source_cache.h"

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
} Load;

struct SourceCache {
    GQueue sources; /* the latest first */
    Mailbox *done;
    bool busy;
    pthread_t thread;
    Load *finished;
};

static void free_load(void *element) {
    Load *load = element;
    g_free(load->path);
    g_clear_pointer(&load->source, source_unref);
    g_clear_error(&load->error);
    g_free(load);
}

SourceCache *source_cache_new(void) {
    SourceCache *cache = g_new0(SourceCache, 1);
    cache->done = mailbox_new(free_load);
    return cache;
}

void source_cache_free(SourceCache *cache) {
    if (cache->busy) {
        pthread_join(cache->thread, NULL);
    }
    mailbox_free(cache->done);
    g_clear_pointer(&cache->finished, free_load);
    g_queue_clear_full(&cache->sources, (GDestroyNotify)source_unref);
    g_free(cache);
}

static Source *put_first(SourceCache *cache, Source *source) {
    if (!source) {
        return NULL;
    }
    g_queue_push_head(&cache->sources, source);
    if (cache->sources.length > KEPT_FILES) {
        source_unref(g_queue_pop_tail(&cache->sources));
    }
    return source_ref(source);
}

static Source *take_if_fresh(SourceCache *cache, const char *path) {
    for (GList *link = cache->sources.head; link; link = link->next) {
        if (strcmp(source_name(link->data), path) == 0) {
            g_autoptr(Source) source = link->data;
            g_queue_delete_link(&cache->sources, link);
            return source_is_stale(source) ? NULL : g_steal_pointer(&source);
        }
    }
    return NULL;
}

static void *read_file(void *payload) {
    Load *load = payload;
    load->source = source_load(load->path, &load->error);
    mailbox_post(load->done, load);
    return NULL;
}

static Source *take_finished(SourceCache *cache, GError **error) {
    Source *source = g_steal_pointer(&cache->finished->source);
    if (!source) {
        g_propagate_error(error, g_steal_pointer(&cache->finished->error));
    }
    g_clear_pointer(&cache->finished, free_load);
    return source;
}

static void start_load(SourceCache *cache, const char *path) {
    Load *load = g_new(Load, 1);
    *load = (Load){.path = g_strdup(path), .done = cache->done};
    cache->thread = thread_start("source", read_file, load);
    cache->busy = true;
}

Source *source_cache_get(SourceCache *cache, const char *path, GError **error) {
    Source *source = take_if_fresh(cache, path);
    if (source) {
        return put_first(cache, source);
    }
    if (cache->finished && strcmp(cache->finished->path, path) == 0) {
        return put_first(cache, take_finished(cache, error));
    }
    int64_t size = file_stamp(path).size;
    if (size <= QUICK_BYTES || size > SOURCE_SIZE_LIMIT) {
        return put_first(cache, source_load(path, error));
    }
    if (!cache->busy) {
        start_load(cache, path);
    }
    return NULL;
}

int source_cache_fd(const SourceCache *cache) {
    return mailbox_fd(cache->done);
}

void source_cache_collect(SourceCache *cache) {
    Load *load = mailbox_take(cache->done);
    if (load) {
        pthread_join(cache->thread, NULL);
        cache->busy = false;
        g_clear_pointer(&cache->finished, free_load);
        cache->finished = load;
    }
}
