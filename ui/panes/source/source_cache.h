/* The source files that were shown last. A large one is read on a thread, so that no key waits. */
#pragma once

#include "base/mailbox.h"
#include "source/source.h"

typedef struct {
    GQueue sources; /* the latest first */

    /* The one large file that is being read, or was read last. The thread has these while `busy`.
     */
    bool busy;
    char *path;
    Source *loaded;
    GError *error;
    Mailbox *done;
} SourceCache;

void source_cache_init(SourceCache *cache);
/* The file as it is on disk now: a new reference. NULL with no error while it is being read: once
 * `done` has a letter, call `source_cache_collect` and ask again. */
Source *source_cache_get(SourceCache *cache, const char *path, GError **error);
void source_cache_collect(SourceCache *cache);
