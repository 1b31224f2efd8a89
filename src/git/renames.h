/* Finds the name that a file had before a commit. libgit2's own measure of similarity disagrees
 * with git's near the threshold, so git's is used. */
#pragma once

#include "git/libgit2.h"

typedef struct {
    const char *path; /* interned */
    git_oid id;
} DeletedFile;

/* The deleted file that `text` at `path` came from; else NULL. */
const DeletedFile *rename_source(git_repository *git, const GArray *deleted, const char *path,
                                 const git_oid *id, Text text);
/* Looser than git, for a file that also grew or shrank: the deleted one that shares most with
 * `text`, if that is half of the smaller of the two; else NULL. */
const DeletedFile *rename_guess(git_repository *git, const GArray *deleted, Text text);
