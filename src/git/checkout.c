#include "git/checkout.h"

#include "git/repository.h"

char *checkout_describe(const char *file) {
    libgit2_start();
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *root = repository_discover(folder);
    Repository *repository = root ? repository_open(root, arena, NULL) : NULL;
    if (!repository) {
        return NULL;
    }
    git_object *head = repository_resolve(repository, "HEAD");
    const Commit *commit = head && git_object_type(head) == GIT_OBJECT_COMMIT
                               ? repository_describe(repository, (git_commit *)head)
                               : NULL;
    char *text =
        commit ? g_strdup_printf("%s %s (checked out now)", commit->id, commit->summary) : NULL;
    git_object_free(head);
    repository_free(repository);
    return text;
}
