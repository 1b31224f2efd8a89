/* One work tree's repository as it stood when it was opened, with the settings that blame obeys. */
#pragma once

#include "base/arena.h"
#include "git/annotation.h"
#include "git/libgit2.h"
#include "source/text_file.h"

typedef struct Repository {
    git_repository *git;
    char *root;             /* the work tree, without links, ending in a slash */
    GArray *heads;          /* of git_oid: HEAD, then those that are being merged into it */
    GHashTable *boundaries; /* the commits whose parents a shallow clone lacks */
    GHashTable *ignored;    /* by blame.ignoreRevsFile */
    GPtrArray *warnings;    /* about settings that could not be obeyed */

    GHashTable *reftable;     /* NULL where libgit2 reads the references */
    GHashTable *replacements; /* by `git replace`: id -> git_commit */
    GHashTable *index;
    FileStamp index_stamp;
    git_mailmap *mailmap;
    Arena *arena;
    GHashTable *descriptions;
    GArray *settings_files;
} Repository;

/* The folder that holds the repository around `folder`; NULL where there is none. */
char *repository_discover(const char *folder);
/* Commits are described in `arena`. NULL without an error where there is no work tree. */
Repository *repository_open(const char *folder, Arena *arena, GError **error);
void repository_free(Repository *repository);

/* Whether HEAD or a file of settings has changed since. */
bool repository_is_stale(const Repository *repository);

/* A new object, or NULL. */
git_object *repository_resolve(const Repository *repository, const char *revision);
/* The set of paths in the index as it is now; see git/index.h. */
GHashTable *repository_index(Repository *repository, GError **error);

/* Where a commit's tree, parents, author and message are: in its replacement, or in itself. */
git_commit *repository_content(const Repository *repository, const git_commit *commit);
/* `commit` NULL is the work tree, whose parents are the heads. NULL past the last. */
const git_oid *repository_parent(const Repository *repository, const git_commit *commit,
                                 unsigned index);
const Commit *repository_describe(Repository *repository, git_commit *commit);
/* Text from that commit's header or message, turned from its declared encoding into UTF-8. */
char *commit_text(const git_commit *commit, const char *text);
