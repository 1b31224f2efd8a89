#include "git/version.h"

#include "base/error.h"
#include "base/intern.h"
#include "git/renames.h"
#include "source/source.h"
#include "source/text_file.h"

#include <string.h>

static void version_clear(void *data) {
    Version *version = data;
    git_commit_free(version->commit);
    git_blob_free(version->blob);
    g_clear_pointer(&version->work_text, g_bytes_unref);
}

Version *version_ref(Version *version) {
    return g_rc_box_acquire(version);
}

void version_unref(Version *version) {
    if (version) {
        g_rc_box_release_full(version, version_clear);
    }
}

static Version *version_new(git_commit *commit, const char *path, const git_oid *id) {
    Version *version = g_rc_box_new0(Version);
    git_commit_dup(&version->commit, commit);
    version->path = path;
    version->id = *id;
    return version;
}

static git_tree *tree_of(const Repository *repository, git_commit *commit, GError **error) {
    git_tree *tree = NULL;
    libgit2_check(git_commit_tree(&tree, repository_content(repository, commit)), error);
    return tree;
}

/* `*found` stays NULL where the commit has no such file. */
static bool find_in_commit(const Repository *repository, git_commit *commit, const char *path,
                           Version **found, GError **error) {
    g_autoptr(git_tree) tree = tree_of(repository, commit, error);
    if (!tree) {
        return false;
    }
    g_autoptr(git_tree_entry) entry = NULL;
    int status = git_tree_entry_bypath(&entry, tree, path);
    if (status == 0 && git_tree_entry_type(entry) == GIT_OBJECT_BLOB) {
        *found = version_new(commit, path, git_tree_entry_id(entry));
    }
    bool absent = status == GIT_ENOTFOUND && git_error_last()->klass == GIT_ERROR_TREE;
    return absent || libgit2_check(status, error);
}

Version *version_in_commit(Repository *repository, const char *commit, const char *path,
                           GError **error) {
    git_oid id;
    g_autoptr(git_commit) object = NULL;
    Version *found = NULL;
    if (libgit2_check(git_oid_fromstrp(&id, commit), error) &&
        libgit2_check(git_commit_lookup(&object, repository->git, &id), error) &&
        find_in_commit(repository, object, intern(path), &found, error) && !found) {
        fail(error, "%s has no file %s", commit, path);
    }
    return found;
}

Version *version_same_in(Repository *repository, const Version *version, const git_oid *commit,
                         GError **error) {
    g_autoptr(git_commit) object = NULL;
    if (!libgit2_check(git_commit_lookup(&object, repository->git, commit), error)) {
        return NULL;
    }
    Version *same = version_new(object, version->path, &version->id);
    if (version->blob) {
        git_blob_dup(&same->blob, version->blob);
    }
    return same;
}

static bool is_in_index(Repository *repository, const char *path, GError **error) {
    GHashTable *index = repository_index(repository, error);
    return index && g_hash_table_contains(index, path);
}

static bool is_tracked(Repository *repository, const char *path, GError **error) {
    const git_oid *id = repository_parent(repository, NULL, 0);
    g_autoptr(git_commit) head = NULL;
    g_autoptr(Version) committed = NULL;
    return id && libgit2_check(git_commit_lookup(&head, repository->git, id), error) &&
           find_in_commit(repository, head, path, &committed, error) &&
           (committed || is_in_index(repository, path, error));
}

/* Line endings and $Id$, as .gitattributes and core.autocrlf ask. No outside filter is run. */
static GBytes *as_stored(Repository *repository, const char *path, Text text) {
    g_autoptr(git_filter_list) filters = NULL;
    g_auto(git_buf) filtered = {0};
    if (git_filter_list_load(&filters, repository->git, NULL, path, GIT_FILTER_TO_ODB,
                             GIT_FILTER_ALLOW_UNSAFE) == 0 &&
        filters &&
        git_filter_list_apply_to_buffer(&filtered, filters, text.bytes, text.length) == 0) {
        text = (Text){filtered.ptr, filtered.size};
    }
    return g_bytes_new(text.bytes, text.length);
}

Version *version_on_disk(Repository *repository, const char *file, GError **error) {
    if (!g_str_has_prefix(file, repository->root)) {
        return NULL;
    }
    const char *path = intern(file + strlen(repository->root));
    size_t length = 0;
    g_autofree char *bytes = is_tracked(repository, path, error)
                                 ? text_file_read(file, SOURCE_SIZE_LIMIT, &length, error)
                                 : NULL;
    if (!bytes) {
        return NULL;
    }
    Version *version = g_rc_box_new0(Version);
    version->path = path;
    version->work_text = as_stored(repository, path, (Text){bytes, length});
    const void *stored = g_bytes_get_data(version->work_text, &length);
    git_odb_hash(&version->id, stored, length, GIT_OBJECT_BLOB);
    return version;
}

bool version_text(Repository *repository, Version *version, Text *text, GError **error) {
    if (version->work_text) {
        text->bytes = g_bytes_get_data(version->work_text, &text->length);
        return true;
    }
    if (!version->blob &&
        !libgit2_check(git_blob_lookup(&version->blob, repository->git, &version->id), error)) {
        return false;
    }
    *text = blob_text(version->blob);
    return true;
}

static bool is_file(unsigned mode) {
    return mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

static void add_deleted(GArray *deleted, const char *path, const git_oid *id, unsigned mode) {
    if (is_file(mode)) {
        g_array_append_val(deleted, ((DeletedFile){intern(path), *id}));
    }
}

typedef struct {
    GHashTable *index;
    GArray *deleted;
} IndexComparison;

static int compare_with_index(const char *folder, const git_tree_entry *entry, void *payload) {
    const IndexComparison *comparison = payload;
    git_filemode_t mode = git_tree_entry_filemode(entry);
    g_autofree char *path =
        g_strconcat(folder, git_tree_entry_name(entry), mode == GIT_FILEMODE_TREE ? "/" : "", NULL);
    bool is_kept = g_hash_table_contains(comparison->index, path);
    if (!is_kept) {
        add_deleted(comparison->deleted, path, git_tree_entry_id(entry), mode);
    }
    return is_kept; /* which skips a folder's files */
}

static git_diff *diff_commits(const Repository *repository, git_commit *parent, git_commit *commit,
                              GError **error) {
    g_autoptr(git_tree) old_tree = tree_of(repository, parent, error);
    g_autoptr(git_tree) new_tree = old_tree ? tree_of(repository, commit, error) : NULL;
    git_diff *diff = NULL;
    if (new_tree) {
        libgit2_check(git_diff_tree_to_tree(&diff, repository->git, old_tree, new_tree, NULL),
                      error);
    }
    return diff;
}

/* The parent's files that the commit lacks; for the work tree, those that the index lacks. */
static bool list_deleted(Repository *repository, git_commit *parent, git_commit *commit,
                         GArray *deleted, GError **error) {
    if (!commit) {
        g_autoptr(git_tree) old_tree = tree_of(repository, parent, error);
        IndexComparison comparison = {old_tree ? repository_index(repository, error) : NULL,
                                      deleted};
        return comparison.index && libgit2_check(git_tree_walk(old_tree, GIT_TREEWALK_PRE,
                                                               compare_with_index, &comparison),
                                                 error);
    }
    g_autoptr(git_diff) changes = diff_commits(repository, parent, commit, error);
    if (!changes) {
        return false;
    }
    for (size_t i = 0; i < git_diff_num_deltas(changes); i++) {
        const git_diff_delta *delta = git_diff_get_delta(changes, i);
        if (delta->status == GIT_DELTA_DELETED) {
            add_deleted(deleted, delta->old_file.path, &delta->old_file.id, delta->old_file.mode);
        }
    }
    return true;
}

static bool find_renamed(Repository *repository, Version *version, git_commit *parent,
                         Version **found, GError **error) {
    g_autoptr(GArray) deleted = g_array_new(false, false, sizeof(DeletedFile));
    Text text;
    if (!list_deleted(repository, parent, version->commit, deleted, error) ||
        !version_text(repository, version, &text, error)) {
        return false;
    }
    const DeletedFile *source =
        rename_source(repository->git, deleted, version->path, &version->id, text);
    if (source) {
        *found = version_new(parent, source->path, &source->id);
    }
    return true;
}

static gboolean same_content(const void *a, const void *b) {
    return git_oid_equal(&((const Version *)a)->id, &((const Version *)b)->id);
}

/* Fills the empty slots, one for each parent, and stops at a version that is identical. */
static bool search_parents(Repository *repository, Version *version, bool renamed, GPtrArray *slots,
                           Version **identical, GError **error) {
    const git_oid *id = NULL;
    for (unsigned i = 0; !*identical && (id = repository_parent(repository, version->commit, i));
         i++) {
        if (i == slots->len) {
            g_ptr_array_add(slots, NULL);
        }
        Version **slot = (Version **)&slots->pdata[i];
        g_autoptr(git_commit) parent = NULL;
        if (*slot) {
            continue;
        }
        if (!libgit2_check(git_commit_lookup(&parent, repository->git, id), error) ||
            !(renamed ? find_renamed(repository, version, parent, slot, error)
                      : find_in_commit(repository, parent, version->path, slot, error))) {
            return false;
        }
        *identical = *slot && same_content(*slot, version) ? *slot : NULL;
    }
    return true;
}

GPtrArray *version_parents(Repository *repository, Version *version, GError **error) {
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func((GDestroyNotify)version_unref);
    Version *identical = NULL;
    if (!search_parents(repository, version, false, slots, &identical, error) ||
        !search_parents(repository, version, true, slots, &identical, error)) {
        return NULL;
    }
    if (identical && version->blob) {
        git_blob_dup(&identical->blob, version->blob);
    }
    GPtrArray *parents = g_ptr_array_new_with_free_func((GDestroyNotify)version_unref);
    for (guint i = 0; i < slots->len; i++) {
        Version *parent = slots->pdata[i];
        if (parent && (!identical || parent == identical) &&
            !g_ptr_array_find_with_equal_func(parents, parent, same_content, NULL)) {
            g_ptr_array_add(parents, version_ref(parent));
        }
    }
    return parents;
}

Version *version_guess_parent(Repository *repository, Version *version) {
    const git_oid *id = repository_parent(repository, version->commit, 0);
    g_autoptr(git_commit) parent = NULL;
    g_autoptr(GArray) deleted = g_array_new(false, false, sizeof(DeletedFile));
    Text text;
    if (!id || git_commit_lookup(&parent, repository->git, id) != 0 ||
        !list_deleted(repository, parent, version->commit, deleted, NULL) ||
        !version_text(repository, version, &text, NULL)) {
        return NULL;
    }
    const DeletedFile *source = rename_guess(repository->git, deleted, text);
    return source ? version_new(parent, source->path, &source->id) : NULL;
}

bool version_visit_changes(Repository *repository, const Version *version, FileVisitor *visit,
                           void *payload) {
    const git_oid *id = NULL;
    for (unsigned i = 0; (id = repository_parent(repository, version->commit, i)); i++) {
        g_autoptr(git_commit) parent = NULL;
        g_autoptr(git_diff) changes = git_commit_lookup(&parent, repository->git, id) == 0
                                          ? diff_commits(repository, parent, version->commit, NULL)
                                          : NULL;
        if (!changes) {
            return false;
        }
        for (size_t j = 0; j < git_diff_num_deltas(changes); j++) {
            const git_diff_delta *delta = git_diff_get_delta(changes, j);
            if (!is_file(delta->old_file.mode)) {
                continue;
            }
            const char *path = intern(delta->old_file.path);
            g_autoptr(Version) old = version_new(parent, path, &delta->old_file.id);
            g_autoptr(Version) new = is_file(delta->new_file.mode)
                                         ? version_new(version->commit, path, &delta->new_file.id)
                                         : NULL;
            if (!visit(payload, old, new)) {
                return false;
            }
        }
    }
    return true;
}
