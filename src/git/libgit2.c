#include "git/libgit2.h"

#include "base/error.h"

#include <pthread.h>
#include <string.h>

enum {
    LARGEST_CACHED_OBJECT = 1 << 20,
    CACHE_SIZE_LIMIT = 64 << 20,
};

static void start(void) {
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE,
                     (size_t)LARGEST_CACHED_OBJECT);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)CACHE_SIZE_LIMIT);
    /* None of these changes how an object that is present is read. The last two can, by their
     * values, which `repository_open` checks. */
    const char *extensions[] = {"compatobjectformat", "noop-v1",           "partialclone",
                                "preciousobjects",    "relativeworktrees", "submodulepathconfig",
                                "worktreeconfig",     "objectformat",      "refstorage"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions));
}

void libgit2_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

bool libgit2_check(int status, GError **error) {
    if (status >= 0) {
        return true;
    }
    const git_error *last = git_error_last();
    return fail(error, "%s", last ? last->message : "libgit2 gave no reason");
}

Text blob_text(const git_blob *blob) {
    return (Text){git_blob_rawcontent(blob), git_blob_rawsize(blob)};
}

GArray *text_lines(Text text) {
    GArray *lines = g_array_new(false, false, sizeof(Text));
    for (size_t offset = 0; offset < text.length;) {
        const char *start = text.bytes + offset;
        const char *newline = memchr(start, '\n', text.length - offset);
        Text line = {start, newline ? (size_t)(newline - start) + 1 : text.length - offset};
        g_array_append_val(lines, line);
        offset += line.length;
    }
    return lines;
}

const char *id_text(const void *bytes) {
    git_oid id;
    git_oid_fromraw(&id, bytes);
    return git_oid_tostr_s(&id);
}

static guint id_hash(const void *id) {
    guint hash = 0;
    memcpy(&hash, ((const git_oid *)id)->id, sizeof hash);
    return hash;
}

static gboolean id_equal(const void *a, const void *b) {
    return git_oid_equal(a, b);
}

GHashTable *id_table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(id_hash, id_equal, g_free, free_value);
}

void id_table_insert(GHashTable *table, const git_oid *id, const void *value) {
    g_hash_table_insert(table, g_memdup2(id, sizeof *id), (void *)value);
}

int commit_order(const git_commit *a, const git_commit *b) {
    if (git_commit_time(a) != git_commit_time(b)) {
        return git_commit_time(a) > git_commit_time(b) ? -1 : 1;
    }
    return git_oid_cmp(git_commit_id(a), git_commit_id(b));
}
