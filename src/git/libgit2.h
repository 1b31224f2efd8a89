/* libgit2, set up for reading history fast, and fitted to GLib. For src/git alone. */
#pragma once

#include <git2.h>
#include <glib.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_filter_list, git_filter_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)

/* Bytes that somebody else owns. */
typedef struct {
    const char *bytes;
    size_t length;
} Text;

void libgit2_start(void);
/* Whether a libgit2 call succeeded; if not, `error` has its reason. */
bool libgit2_check(int status, GError **error);

Text blob_text(const git_blob *blob);
/* A new array of Text: each line with its ending. */
GArray *text_lines(Text text);

/* A raw id in hex, until the next call. */
const char *id_text(const void *bytes);
/* A table whose keys are `git_oid *`, and are its own. */
GHashTable *id_table_new(GDestroyNotify free_value);
void id_table_insert(GHashTable *table, const git_oid *id, const void *value);

/* Latest first; 0 only for the same commit. */
int commit_order(const git_commit *a, const git_commit *b);
