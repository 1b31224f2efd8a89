#include "git/checkout.h"

#include "git/repository.h"

#include <string.h>

static void add_edits(GString *text, const Repository *repository, const char *const *files) {
    for (; *files; files++) {
        g_autofree char *real = realpath(*files, NULL);
        const char *inside = real && g_str_has_prefix(real, repository->root)
                                 ? real + strlen(repository->root)
                                 : NULL;
        unsigned status = 0;
        if (inside && git_status_file(&status, repository->git, inside) == 0 &&
            (status & ~(unsigned)GIT_STATUS_IGNORED)) {
            g_string_append_printf(text, "; %s has uncommitted edits", inside);
        }
    }
}

char *checkout_describe(const char *const *files) {
    libgit2_start();
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_path_get_dirname(files[0]);
    g_autofree char *root = repository_discover(folder);
    Repository *repository = root ? repository_open(root, arena, NULL) : NULL;
    if (!repository) {
        return NULL;
    }
    git_object *head = repository_resolve(repository, "HEAD");
    const Commit *commit = head && git_object_type(head) == GIT_OBJECT_COMMIT
                               ? repository_describe(repository, (git_commit *)head)
                               : NULL;
    GString *text = g_string_new(NULL);
    if (commit) {
        g_string_printf(text, "%s %s (checked out now", commit->id, commit->summary);
        add_edits(text, repository, files);
        g_string_append_c(text, ')');
    }
    git_object_free(head);
    repository_free(repository);
    return g_string_free(text, !commit);
}
