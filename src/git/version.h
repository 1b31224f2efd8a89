/* A file as it stands in one commit or on disk, and the versions that it came from. */
#pragma once

#include "git/repository.h"

/* Reference-counted, for the git thread alone. */
typedef struct {
    git_commit *commit; /* NULL for the work tree */
    const char *path;   /* in the tree; interned */
    git_oid id;
    git_blob *blob;    /* once it has been read */
    GBytes *work_text; /* the work tree's content, as git would store it */
} Version;

/* `file` has no links in it. NULL without an error where git does not track it. */
Version *version_on_disk(Repository *repository, const char *file, GError **error);
Version *version_in_commit(Repository *repository, const char *commit, const char *path,
                           GError **error);
/* In another commit, which is known to have it unchanged. */
Version *version_same_in(Repository *repository, const Version *version, const git_oid *commit,
                         GError **error);
Version *version_ref(Version *version);
void version_unref(Version *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Version, version_unref)

/* Valid as long as the version is. */
bool version_text(Repository *repository, Version *version, Text *text, GError **error);

/* A new array of the file's distinct versions in the parent commits, under any name. Where one is
 * identical, it is the only one. NULL on failure. */
GPtrArray *version_parents(Repository *repository, Version *version, GError **error);
/* Where there are none: a file that was probably renamed to this, though git says not; or NULL. */
Version *version_guess_parent(Repository *repository, Version *version);

/* `new` is NULL for a deleted file. False stops the visits. */
typedef bool FileVisitor(void *payload, Version *old, Version *new);
/* Each file that a committed version's commit changed or deleted, from each parent. False unless
 * all were visited. */
bool version_visit_changes(Repository *repository, const Version *version, FileVisitor *visit,
                           void *payload);
