#include "git/change_memo.h"

#include "base/intern.h"

#include <string.h>

#define ALL_NAMES UINT64_MAX

/* A folder in which a commit differs from its first parent. */
typedef struct Folder {
    const char *path; /* interned; empty for the root */
    uint64_t changed; /* a bit for the name of each entry that differs; several names share one */
    struct Folder *next;
} Folder;

typedef struct Step {
    git_oid id;
    git_oid tree;
    struct Step *parent; /* NULL until it is needed, and where there is none */
    Folder *folders;
} Step;

struct ChangeMemo {
    Repository *repository;
    Arena *arena;
    GHashTable *steps; /* by id */
};

ChangeMemo *change_memo_new(Repository *repository) {
    return g_memdup2(&(ChangeMemo){repository, arena_new(), id_table_new(NULL)},
                     sizeof(ChangeMemo));
}

void change_memo_free(ChangeMemo *memo) {
    g_hash_table_unref(memo->steps);
    arena_unref(memo->arena);
    g_free(memo);
}

static Step *step_of(ChangeMemo *memo, const git_oid *id) {
    Step *step = id ? g_hash_table_lookup(memo->steps, id) : NULL;
    g_autoptr(git_commit) commit = NULL;
    if (id && !step && git_commit_lookup(&commit, memo->repository->git, id) == 0) {
        step = arena_array(memo->arena, Step, 1);
        *step = (Step){*id, *git_commit_tree_id(repository_content(memo->repository, commit))};
        id_table_insert(memo->steps, id, step);
    }
    return step;
}

static Step *parent_of(ChangeMemo *memo, Step *step) {
    g_autoptr(git_commit) commit = NULL;
    if (!step->parent && git_commit_lookup(&commit, memo->repository->git, &step->id) == 0) {
        step->parent = step_of(memo, repository_parent(memo->repository, commit, 0));
    }
    return step->parent;
}

static uint64_t bit_of(const char *name) {
    return UINT64_C(1) << (g_str_hash(name) * UINT32_C(2654435761) >> 26);
}

static git_tree *tree_at(const ChangeMemo *memo, const Step *step, const char *path) {
    git_repository *git = memo->repository->git;
    g_autoptr(git_tree) root = NULL;
    g_autoptr(git_tree_entry) entry = NULL;
    git_tree *tree = NULL;
    if (git_tree_lookup(&root, git, &step->tree) != 0 || !*path) {
        return g_steal_pointer(&root);
    }
    return git_tree_entry_bypath(&entry, root, path) == 0 &&
                   git_tree_entry_type(entry) == GIT_OBJECT_TREE &&
                   git_tree_lookup(&tree, git, git_tree_entry_id(entry)) == 0
               ? tree
               : NULL;
}

/* Of the entries that the commit has. Both trees are in order of name. */
static uint64_t compare_folder(const ChangeMemo *memo, const Step *step, const char *path) {
    g_autoptr(git_tree) own = tree_at(memo, step, path);
    g_autoptr(git_tree) earlier = own ? tree_at(memo, step->parent, path) : NULL;
    if (!earlier) {
        return ALL_NAMES;
    }
    uint64_t changed = 0;
    for (size_t i = 0, j = 0; own != earlier && i < git_tree_entrycount(own); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(own, i);
        const git_tree_entry *old = NULL;
        int order = 1;
        while ((old = git_tree_entry_byindex(earlier, j)) &&
               (order = git_tree_entry_cmp(old, entry)) < 0) {
            j++;
        }
        j += order == 0;
        if (order != 0 || !git_oid_equal(git_tree_entry_id(old), git_tree_entry_id(entry))) {
            changed |= bit_of(git_tree_entry_name(entry));
        }
    }
    return changed;
}

static uint64_t changed_in(ChangeMemo *memo, Step *step, const char *path) {
    Folder *folder = step->folders;
    while (folder && folder->path != path) {
        folder = folder->next;
    }
    if (!folder) {
        Folder compared = {path, compare_folder(memo, step, path), step->folders};
        folder = step->folders = arena_copy(memo->arena, &compared, sizeof compared);
    }
    return folder->changed;
}

/* `parts` has each folder on the way to the file, with the bit of the next name. */
static bool may_have_changed(ChangeMemo *memo, Step *step, const GArray *parts) {
    for (guint i = 0; i < parts->len; i++) {
        const Folder *part = &g_array_index(parts, Folder, i);
        if (!(changed_in(memo, step, part->path) & part->changed)) {
            return false;
        }
    }
    return true;
}

const git_oid *change_memo_skip(ChangeMemo *memo, const git_oid *commit, const char *path,
                                const Progress *progress, uint64_t *count) {
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Folder));
    for (const char *name = path; *name; name += *name == '/') {
        g_autofree char *own = g_strndup(name, strcspn(name, "/"));
        Folder part = {intern_taken(g_strndup(path, (size_t)MAX(name - path - 1, 0))), bit_of(own)};
        g_array_append_val(parts, part);
        name += strlen(own);
    }
    Step *step = step_of(memo, commit);
    /* Replacements can make a history go round. */
    for (uint64_t passed = 0;
         step && parent_of(memo, step) && !progress_cancelled(progress) &&
         passed <= g_hash_table_size(memo->steps) && !may_have_changed(memo, step, parts);
         passed++, ++*count) {
        step = step->parent;
    }
    return step ? &step->id : commit;
}
