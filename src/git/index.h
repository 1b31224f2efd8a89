/* The paths in a work tree's index. libgit2 refuses one that is sparse, split or unhashed. */
#pragma once

#include <glib.h>

/* A new set. A folder that stands for all its files, in a sparse index, ends in a slash. */
GHashTable *index_read_paths(const char *git_folder, GError **error);
