#include "git/repository.h"

#include "base/error.h"
#include "source/source.h"
#include "source/text_file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *path;
    FileStamp stamp;
} SettingsFile;

static void settings_file_clear(void *file) {
    g_free(((SettingsFile *)file)->path);
}

/* The full path of a file whose change makes the repository stale. */
static const char *watch(Repository *repository, const char *folder, const char *name) {
    SettingsFile file = {.path = g_canonicalize_filename(name, folder)};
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

static GArray *read_heads(git_repository *git) {
    GArray *heads = g_array_new(false, false, sizeof(git_oid));
    git_oid head;
    if (git_reference_name_to_id(&head, git, "HEAD") == 0) {
        add_head(&head, heads);
        git_repository_mergehead_foreach(git, add_head, heads);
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
    if (!library_check(git_config_parse_path(&name, entry->value), &error) ||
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

static void read_mailmap(Repository *repository, git_config *config) {
    g_autoptr(GString) text = g_string_new("");
    add_mailmap(text, source_load(watch(repository, repository->root, ".mailmap"), NULL));

    const char *revision = NULL;
    g_autoptr(git_object) blob = NULL;
    if (git_config_get_string(&revision, config, "mailmap.blob") == 0 &&
        git_revparse_single(&blob, repository->git, revision) == 0 &&
        git_object_type(blob) == GIT_OBJECT_BLOB) {
        Text content = blob_text((git_blob *)blob);
        add_mailmap(text, source_from_text("", content.bytes, content.length));
    }
    g_auto(git_buf) name = {0};
    if (git_config_get_path(&name, config, "mailmap.file") == 0) {
        add_mailmap(text, source_load(watch(repository, repository->root, name.ptr), NULL));
    }
    git_mailmap_from_buffer(&repository->mailmap, text->str, text->len);
}

static void read_settings(Repository *repository) {
    const char *common = git_repository_commondir(repository->git);
    watch(repository, common, "config");
    read_ids(watch(repository, common, "shallow"), repository->boundaries, NULL);
    g_autoptr(git_config) config = NULL;
    if (git_repository_config_snapshot(&config, repository->git) == 0) {
        git_config_get_multivar_foreach(config, "blame.ignoreRevsFile", NULL, read_ignored,
                                        repository);
        read_mailmap(repository, config);
    }
}

char *repository_discover(const char *folder) {
    g_auto(git_buf) found = {0};
    return git_repository_discover(&found, folder, false, NULL) == 0 ? g_strdup(found.ptr) : NULL;
}

static git_repository *open_git(const char *folder, GError **error) {
    git_repository *git = NULL;
    int status = git_repository_open_ext(&git, folder, 0, NULL);
    g_autoptr(GError) reason = NULL;
    if (library_check(status, &reason)) {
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
        .heads = read_heads(git),
        .boundaries = id_table_new(),
        .ignored = id_table_new(),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .arena = arena,
        .descriptions = id_table_new(),
        .settings_files = g_array_new(false, false, sizeof(SettingsFile)),
    };
    g_array_set_clear_func(repository->settings_files, settings_file_clear);
    read_settings(repository);
    return repository;
}

void repository_free(Repository *repository) {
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
    g_autoptr(GArray) heads = read_heads(repository->git);
    return heads->len != repository->heads->len ||
           (heads->len > 0 &&
            memcmp(heads->data, repository->heads->data, heads->len * sizeof(git_oid)) != 0);
}

const git_oid *repository_parent(const Repository *repository, const git_commit *commit,
                                 unsigned index) {
    if (!commit) {
        GArray *heads = repository->heads;
        return index < heads->len ? &g_array_index(heads, git_oid, index) : NULL;
    }
    bool is_boundary = g_hash_table_contains(repository->boundaries, git_commit_id(commit));
    return is_boundary ? NULL : git_commit_parent_id(commit, index);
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
