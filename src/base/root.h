/* Paths under another root: a container's, or --sysroot. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* Where an absolute path of that root leads, with its links followed inside the root. NULL where
 * nothing is there. A file that has the same path here keeps it, as all do with a NULL root. */
char *root_resolve(const char *root, const char *path);

bool is_same_file(const char *a, const char *b);

G_END_DECLS
