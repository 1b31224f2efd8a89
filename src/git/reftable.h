/* References in git's reftable format, which libgit2 does not read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Adds those of the tables that the file lists: name -> an id in hex, or another name. */
bool reftable_read(const char *list_file, GHashTable *references, GError **error);
/* The id that a full or short name, such as "v1", leads to; NULL for none. */
const char *reftable_resolve(GHashTable *references, const char *name);
