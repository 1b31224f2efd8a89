#include "git/repository.h"

#include "base/error.h"
#include "base/intern.h"
#include "git/index.h"
#include "git/reftable.h"
#include "source/source.h"
#include "source/text_file.h"

#include <stdlib.h>
#include <string.h>

#define REPLACEMENTS "refs/replace/"

typedef struct {
    const char *path; /* interned */
    FileStamp stamp;
} SettingsFile;

/* The full path of a file whose change makes the repository stale. */
static const char *watch(Repository *repository, const char *folder, const char *name) {
    SettingsFile file = {.path = intern_taken(g_canonicalize_filename(name, folder))};
    file.stamp = file_stamp(file.path);
    g_array_append_val(repository->settings_files, file);
    return file.path;
}

static char *trimmed_line(const Source *source, uint32_t line) {
    size_t length = 0;
    const char *text = source_line(source, line, &length);
    return g_strstrip(g_strndup(text, length));
}

static bool parse_id(git_oid *id, const char *text) {
    return git_oid_fromstrp(id, text) == 0 && strlen(text) == strlen(git_oid_tostr_s(id));
}

static int add_head(const git_oid *id, void *heads) {
    g_array_append_vals(heads, id, 1);
    return 0;
}

git_object *repository_resolve(const Repository *repository, const char *revision) {
    g_autofree char *spelt = NULL;
    if (repository->reftable) {
        g_autofree char *name = g_strndup(revision, strcspn(revision, "~^:"));
        const char *id =
            reftable_resolve(repository->reftable, g_str_equal(name, "@") ? "HEAD" : name);
        spelt = id ? g_strconcat(id, revision + strlen(name), NULL) : NULL;
    }
    git_object *object = NULL;
    return git_revparse_single(&object, repository->git, spelt ? spelt : revision) == 0 ? object
                                                                                        : NULL;
}

static GArray *read_heads(const Repository *repository) {
    GArray *heads = g_array_new(false, false, sizeof(git_oid));
    g_autoptr(git_object) head = repository_resolve(repository, "HEAD");
    if (head) {
        add_head(git_object_id(head), heads);
        git_repository_mergehead_foreach(repository->git, add_head, heads);
    }
    return heads;
}

/* A file of commit ids, one to a line, with comments. */
static bool read_ids(const char *path, GHashTable *ids, GError **error) {
    g_autoptr(Source) source = source_load(path, error);
    if (!source) {
        return false;
    }
    uint32_t first_bad = 0;
    for (uint32_t number = source_line_count(source); number > 0; number--) {
        g_autofree char *line = trimmed_line(source, number);
        line[strcspn(line, "# \t")] = '\0';
        git_oid id;
        if (parse_id(&id, line)) {
            id_table_insert(ids, &id, NULL);
        } else if (*line) {
            first_bad = number;
        }
    }
    return !first_bad || fail(error, "%s:%u is not a full commit id", path, first_bad);
}

static int read_ignored(const git_config_entry *entry, void *payload) {
    Repository *repository = payload;
    if (!entry->value || !*entry->value) {
        g_hash_table_remove_all(repository->ignored);
        return 0;
    }
    g_auto(git_buf) name = {0};
    g_autoptr(GError) error = NULL;
    if (!libgit2_check(git_config_parse_path(&name, entry->value), &error) ||
        !read_ids(watch(repository, repository->root, name.ptr), repository->ignored, &error)) {
        g_ptr_array_add(repository->warnings,
                        g_strdup_printf("git: blame.ignoreRevsFile: %s", error->message));
    }
    return 0;
}

/* git matches names and addresses in any letter case, and libgit2 does not. So all that follows a
 * line's proper name is put in lower case, as is what is looked up. Takes the source. */
static void add_mailmap(GString *mailmap, Source *source) {
    for (uint32_t number = 1; source && number <= source_line_count(source); number++) {
        g_autofree char *line = trimmed_line(source, number);
        for (char *at = strchrnul(line, '<'); *at; at++) {
            *at = g_ascii_tolower(*at);
        }
        g_string_append_printf(mailmap, "%s\n", line);
    }
    source_unref(source);
}

static const char *setting(git_config *config, const char *name, const char *fallback) {
    const char *value = NULL;
    return git_config_get_string(&value, config, name) == 0 ? value : fallback;
}

static void read_mailmap(Repository *repository, git_config *config) {
    g_autoptr(GString) text = g_string_new("");
    add_mailmap(text, source_load(watch(repository, repository->root, ".mailmap"), NULL));

    const char *revision = setting(config, "mailmap.blob", NULL);
    g_autoptr(git_object) blob = revision ? repository_resolve(repository, revision) : NULL;
    if (blob && git_object_type(blob) == GIT_OBJECT_BLOB) {
        Text content = blob_text((git_blob *)blob);
        add_mailmap(text, source_from_text("", content.bytes, content.length));
    }
    g_auto(git_buf) name = {0};
    if (git_config_get_path(&name, config, "mailmap.file") == 0) {
        add_mailmap(text, source_load(watch(repository, repository->root, name.ptr), NULL));
    }
    git_mailmap_from_buffer(&repository->mailmap, text->str, text->len);
}

static int add_replacement(const char *name, void *payload) {
    Repository *repository = payload;
    git_oid id;
    if (g_str_has_prefix(name, REPLACEMENTS) && parse_id(&id, name + strlen(REPLACEMENTS))) {
        g_autoptr(git_object) object = repository_resolve(repository, name);
        if (object && git_object_type(object) == GIT_OBJECT_COMMIT) {
            id_table_insert(repository->replacements, &id, g_steal_pointer(&object));
        }
    }
    return 0;
}

static void read_replacements(Repository *repository, git_config *config) {
    int wanted = true;
    git_config_get_bool(&wanted, config, "core.useReplaceRefs");
    if (wanted && repository->reftable) {
        g_autoptr(GList) names = g_hash_table_get_keys(repository->reftable);
        for (const GList *name = names; name; name = name->next) {
            add_replacement(name->data, repository);
        }
    } else if (wanted) {
        git_reference_foreach_glob(repository->git, REPLACEMENTS "*", add_replacement, repository);
    }
}

/* A linked work tree has tables of its own, for its HEAD. */
static bool read_reftable(Repository *repository, GError **error) {
    const char *folders[] = {git_repository_commondir(repository->git),
                             git_repository_path(repository->git)};
    repository->reftable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int i = 0; i <= git_repository_is_worktree(repository->git); i++) {
        if (!reftable_read(watch(repository, folders[i], "reftable/tables.list"),
                           repository->reftable, error)) {
            return false;
        }
    }
    return true;
}

static bool read_formats(Repository *repository, git_config *config, GError **error) {
    const char *objects = setting(config, "extensions.objectFormat", "sha1");
    const char *references = setting(config, "extensions.refStorage", "files");
    if (!g_str_equal(objects, "sha1")) {
        return fail(error, "libgit2 does not read %s objects", objects);
    }
    if (g_str_equal(references, "reftable")) {
        return read_reftable(repository, error);
    }
    return g_str_equal(references, "files") ||
           fail(error, "its references are kept in '%s'", references);
}

static bool read_settings(Repository *repository, GError **error) {
    const char *common = git_repository_commondir(repository->git);
    watch(repository, common, "config");
    read_ids(watch(repository, common, "shallow"), repository->boundaries, NULL);
    g_autoptr(git_config) config = NULL;
    if (!libgit2_check(git_repository_config_snapshot(&config, repository->git), error) ||
        !read_formats(repository, config, error)) {
        return false;
    }
    git_config_get_multivar_foreach(config, "blame.ignoreRevsFile", NULL, read_ignored, repository);
    read_mailmap(repository, config);
    read_replacements(repository, config);
    return true;
}

char *repository_discover(const char *folder) {
    g_auto(git_buf) found = {0};
    return git_repository_discover(&found, folder, false, NULL) == 0 ? g_strdup(found.ptr) : NULL;
}

static int note_safe_directory(const git_config_entry *entry, void *trusts_all) {
    if (!entry->value || !*entry->value || g_str_equal(entry->value, "*")) {
        *(bool *)trusts_all = entry->value && *entry->value;
    }
    return 0;
}

/* libgit2 1.5 does not know `safe.directory = *`, which is usual in containers. */
static bool user_trusts_every_owner(void) {
    bool trusts_all = false;
    g_autoptr(git_config) config = NULL;
    if (git_config_open_default(&config) == 0) {
        git_config_get_multivar_foreach(config, "safe.directory", NULL, note_safe_directory,
                                        &trusts_all);
    }
    return trusts_all;
}

static git_repository *open_git(const char *folder, GError **error) {
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, !user_trusts_every_owner());
    git_repository *git = NULL;
    int status = git_repository_open_ext(&git, folder, 0, NULL);
    g_autoptr(GError) reason = NULL;
    if (libgit2_check(status, &reason)) {
        return git;
    }
    /* Where the owner differs, libgit2 1.5 may only say that it found no safe.directory. */
    if (status == GIT_EOWNER || strstr(reason->message, "safe.directory")) {
        fail(error, "it belongs to another user; to trust it, add its work tree's exact path "
                    "with 'git config --global --add safe.directory PATH'");
    } else {
        fail(error, "%s", reason->message);
    }
    return NULL;
}

Repository *repository_open(const char *folder, Arena *arena, GError **error) {
    git_repository *git = open_git(folder, error);
    const char *work_tree = git ? git_repository_workdir(git) : NULL;
    g_autofree char *root = work_tree ? realpath(work_tree, NULL) : NULL;
    if (!root) {
        git_repository_free(git);
        return NULL;
    }
    Repository *repository = g_new(Repository, 1);
    *repository = (Repository){
        .git = git,
        .root = g_build_path("/", root, "/", NULL),
        .boundaries = id_table_new(NULL),
        .ignored = id_table_new(NULL),
        .replacements = id_table_new((GDestroyNotify)git_commit_free),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .arena = arena,
        .descriptions = id_table_new(NULL),
        .settings_files = g_array_new(false, false, sizeof(SettingsFile)),
    };
    bool is_read = read_settings(repository, error);
    repository->heads = read_heads(repository);
    if (!is_read) {
        g_clear_pointer(&repository, repository_free);
    }
    return repository;
}

void repository_free(Repository *repository) {
    g_clear_pointer(&repository->index, g_hash_table_unref);
    g_clear_pointer(&repository->reftable, g_hash_table_unref);
    g_hash_table_unref(repository->replacements);
    g_array_unref(repository->settings_files);
    g_hash_table_unref(repository->descriptions);
    git_mailmap_free(repository->mailmap);
    g_ptr_array_unref(repository->warnings);
    g_hash_table_unref(repository->ignored);
    g_hash_table_unref(repository->boundaries);
    g_array_unref(repository->heads);
    g_free(repository->root);
    git_repository_free(repository->git);
    g_free(repository);
}

bool repository_is_stale(const Repository *repository) {
    for (guint i = 0; i < repository->settings_files->len; i++) {
        const SettingsFile *file = &g_array_index(repository->settings_files, SettingsFile, i);
        if (!file_stamp_equal(file->stamp, file_stamp(file->path))) {
            return true;
        }
    }
    g_autoptr(GArray) heads = read_heads(repository);
    return heads->len != repository->heads->len ||
           (heads->len > 0 &&
            memcmp(heads->data, repository->heads->data, heads->len * sizeof(git_oid)) != 0);
}

GHashTable *repository_index(Repository *repository, GError **error) {
    const char *folder = git_repository_path(repository->git);
    g_autofree char *file = g_build_filename(folder, "index", NULL);
    FileStamp stamp = file_stamp(file);
    if (!repository->index || !file_stamp_equal(stamp, repository->index_stamp)) {
        g_clear_pointer(&repository->index, g_hash_table_unref);
        repository->index = stamp.inode ? index_read_paths(folder, error)
                                        : g_hash_table_new(g_str_hash, g_str_equal);
        repository->index_stamp = stamp;
    }
    return repository->index;
}

git_commit *repository_content(const Repository *repository, const git_commit *commit) {
    git_commit *replacement = g_hash_table_lookup(repository->replacements, git_commit_id(commit));
    return replacement ? replacement : (git_commit *)commit;
}

const git_oid *repository_parent(const Repository *repository, const git_commit *commit,
                                 unsigned index) {
    if (!commit) {
        GArray *heads = repository->heads;
        return index < heads->len ? &g_array_index(heads, git_oid, index) : NULL;
    }
    bool is_boundary = g_hash_table_contains(repository->boundaries, git_commit_id(commit));
    return is_boundary ? NULL : git_commit_parent_id(repository_content(repository, commit), index);
}

char *commit_text(const git_commit *commit, const char *text) {
    const char *encoding = git_commit_message_encoding(commit);
    char *converted =
        text && encoding ? g_convert(text, -1, "UTF-8", encoding, NULL, NULL, NULL) : NULL;
    return converted ? converted : g_strdup(text ? text : "");
}

const Commit *repository_describe(Repository *repository, git_commit *commit) {
    const git_oid *id = git_commit_id(commit);
    Commit *description = g_hash_table_lookup(repository->descriptions, id);
    if (description) {
        return description;
    }
    commit = repository_content(repository, commit);
    const git_signature *author = git_commit_author(commit);
    g_autofree char *name = commit_text(commit, author->name);
    g_autofree char *summary = commit_text(commit, git_commit_summary(commit));
    g_autofree char *name_key = g_ascii_strdown(name, -1);
    g_autofree char *email_key = g_ascii_strdown(author->email, -1);
    const char *proper_name = name_key;
    const char *proper_email = email_key;
    git_mailmap_resolve(&proper_name, &proper_email, repository->mailmap, name_key, email_key);

    Arena *arena = repository->arena;
    description = arena_array(arena, Commit, 1);
    *description = (Commit){
        .id = arena_string(arena, git_oid_tostr_s(id)),
        .author = arena_string(arena, proper_name == name_key ? name : proper_name),
        .email = arena_string(arena, proper_email == email_key ? author->email : proper_email),
        .time = author->when.time,
        .summary = arena_string(arena, summary),
        .boundary = g_hash_table_contains(repository->boundaries, id),
    };
    id_table_insert(repository->descriptions, id, description);
    return description;
}
