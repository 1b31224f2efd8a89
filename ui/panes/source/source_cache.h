/* The source files that were shown last. A large one is read on a thread, so that no key waits. */
#pragma once

#include "source/source.h"

typedef struct SourceCache SourceCache;

SourceCache *source_cache_new(void);
void source_cache_free(SourceCache *cache);

/* The file as it is on disk now: a new reference. NULL with no error while it is being read; ask
 * again once `source_cache_fd` is readable. */
Source *source_cache_get(SourceCache *cache, const char *path, GError **error);
int source_cache_fd(const SourceCache *cache);
void source_cache_collect(SourceCache *cache);
