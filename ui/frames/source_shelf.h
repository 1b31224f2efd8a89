/* The source files that were shown last. A large one is read on a thread, so that no key waits. */
#pragma once

#include "source/source.h"

typedef struct SourceShelf SourceShelf;

SourceShelf *source_shelf_new(void);
void source_shelf_free(SourceShelf *shelf);

/* The file as it is on disk now: a new reference. NULL with no error while it is being read; ask
 * again once `source_shelf_fd` is readable. */
Source *source_shelf_get(SourceShelf *shelf, const char *path, GError **error);
int source_shelf_fd(const SourceShelf *shelf);
void source_shelf_collect(SourceShelf *shelf);
