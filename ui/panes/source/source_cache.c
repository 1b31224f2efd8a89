#include "panes/source/source_cache.h"

#include "base/thread.h"
#include "source/text_file.h"

#include <string.h>

enum {
    KEPT_FILES = 16,
    /* A file up to this size is read in a millisecond or two. */
    QUICK_BYTES = 128 * 1024,
};

void source_cache_init(SourceCache *cache) {
    *cache = (SourceCache){.done = mailbox_new(NULL)};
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
    SourceCache *cache = payload;
    cache->loaded = source_load(cache->path, &cache->error);
    mailbox_post(cache->done, cache);
    return NULL;
}

static void start_load(SourceCache *cache, const char *path) {
    g_clear_pointer(&cache->loaded, source_unref);
    g_clear_error(&cache->error);
    g_free(cache->path);
    cache->path = g_strdup(path);
    cache->busy = true;
    pthread_detach(thread_start("source", read_file, cache));
}

Source *source_cache_get(SourceCache *cache, const char *path, GError **error) {
    Source *source = take_if_fresh(cache, path);
    if (source) {
        return put_first(cache, source);
    }
    if (!cache->busy && g_strcmp0(cache->path, path) == 0) {
        g_clear_pointer(&cache->path, g_free);
        if (cache->error) {
            g_propagate_error(error, g_steal_pointer(&cache->error));
        }
        return put_first(cache, g_steal_pointer(&cache->loaded));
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

void source_cache_collect(SourceCache *cache) {
    if (mailbox_take(cache->done)) {
        cache->busy = false;
    }
}
