/* Finds the name that a file had before a commit. libgit2's own measure of similarity disagrees
 * with git's near the threshold, so git's is used. */
#pragma once

#include "git/library.h"

/* Among the files that `changes` deletes, the one that `text` at `path` came from; else NULL. */
const git_diff_file *rename_source(git_repository *git, const git_diff *changes, const char *path,
                                   const git_oid *id, Text text);
