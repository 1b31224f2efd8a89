#include "git/blame_cache.h"

#include "base/cache.h"

#include <string.h>

static char *entry_name(const Repository *repository, const Version *version) {
    g_autofree char *path = g_strconcat(repository->root, version->path, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    return g_strconcat(digest, ".blame", NULL);
}

static void add_id(GString *stamp, const git_oid *id) {
    g_string_append_printf(stamp, " %s", git_oid_tostr_s(id));
}

static void add_table(GString *stamp, GHashTable *table) {
    g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)git_oid_cmp);
    g_string_append_c(stamp, ';');
    for (const GList *at = ids; at; at = at->next) {
        const git_commit *replacement = g_hash_table_lookup(table, at->data);
        add_id(stamp, at->data);
        add_id(stamp, replacement ? git_commit_id(replacement) : at->data);
    }
}

static char *stamp_of(const Repository *repository, const Version *version) {
    GString *stamp = g_string_new("1");
    add_id(stamp, &version->id);
    for (guint i = 0; i < repository->heads->len; i++) {
        add_id(stamp, &g_array_index(repository->heads, git_oid, i));
    }
    add_table(stamp, repository->boundaries);
    add_table(stamp, repository->ignored);
    add_table(stamp, repository->replacements);
    return g_string_free(stamp, FALSE);
}

git_oid *blame_cache_load(const Repository *repository, const Version *version,
                          uint32_t line_count) {
    g_autofree char *name = entry_name(repository, version);
    g_autofree char *stamp = stamp_of(repository, version);
    g_autoptr(GBytes) kept = cache_load(name, stamp);
    size_t size = line_count * sizeof(git_oid);
    return kept && g_bytes_get_size(kept) == size ? g_memdup2(g_bytes_get_data(kept, NULL), size)
                                                  : g_new0(git_oid, line_count);
}

void blame_cache_store(const Repository *repository, const Version *version, const git_oid *origins,
                       uint32_t line_count) {
    g_autofree char *name = entry_name(repository, version);
    g_autofree char *stamp = stamp_of(repository, version);
    cache_store(name, stamp, origins, line_count * sizeof(git_oid));
}
