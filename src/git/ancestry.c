#include "git/ancestry.h"

#include "base/error.h"

enum {
    CLOCK_ERROR_SECONDS = 7 * 24 * 3600, /* by which a commit may seem older than its parent */
};

struct Ancestry {
    Repository *repository;
    GHashTable *members;
    GSequence *frontier; /* members whose parents are still to be added, latest first */
};

static int frontier_order(const void *a, const void *b, G_GNUC_UNUSED void *payload) {
    return commit_order(a, b);
}

static void add(Ancestry *ancestry, const git_oid *id) {
    git_commit *commit = NULL;
    if (!g_hash_table_contains(ancestry->members, id) &&
        git_commit_lookup(&commit, ancestry->repository->git, id) == 0) {
        id_table_insert(ancestry->members, id, NULL);
        g_sequence_insert_sorted(ancestry->frontier, commit, frontier_order, NULL);
    }
}

Ancestry *ancestry_new(Repository *repository, const char *revision, GError **error) {
    g_autoptr(git_object) named = repository_resolve(repository, revision);
    g_autoptr(git_object) commit = NULL;
    if (!named || git_object_peel(&commit, named, GIT_OBJECT_COMMIT) != 0) {
        fail(error, "--since: '%s' names no commit in %s", revision, repository->root);
        return NULL;
    }
    Ancestry *ancestry = g_new(Ancestry, 1);
    *ancestry =
        (Ancestry){repository, id_table_new(NULL), g_sequence_new((GDestroyNotify)git_commit_free)};
    add(ancestry, git_object_id(commit));
    return ancestry;
}

void ancestry_free(Ancestry *ancestry) {
    g_sequence_free(ancestry->frontier);
    g_hash_table_unref(ancestry->members);
    g_free(ancestry);
}

bool ancestry_contains(Ancestry *ancestry, const git_commit *commit) {
    if (!commit) {
        return false;
    }
    while (!g_hash_table_contains(ancestry->members, git_commit_id(commit))) {
        GSequenceIter *first = g_sequence_get_begin_iter(ancestry->frontier);
        const git_commit *latest = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
        if (!latest || (double)git_commit_time(commit) - (double)git_commit_time(latest) >
                           CLOCK_ERROR_SECONDS) {
            return false;
        }
        const git_oid *parent = NULL;
        for (unsigned i = 0; (parent = repository_parent(ancestry->repository, latest, i)); i++) {
            add(ancestry, parent);
        }
        g_sequence_remove(first);
    }
    return true;
}
