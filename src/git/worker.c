#include "git/worker.h"

#include "base/intern.h"
#include "base/root.h"
#include "git/blame.h"
#include "git/blame_cache.h"
#include "git/change_reader.h"
#include "source/function.h"
#include "source/text_file.h"

#include <stdlib.h>

enum {
    /* A shorter walk is not worth a file. */
    LEAST_CACHED_COMMITS = 500,
};

typedef struct {
    Repository *repository; /* NULL where it cannot be used */
    ChangeMemo *memo;
    Ancestry *since;
    bool stale;
} Checkout;

typedef struct {
    FileStamp stamp;
    Checkout *checkout;
    Version *version; /* NULL where git knows nothing of the file */
    Source *source;   /* with --since, to find the functions */
    uint32_t line_count;
    Annotation *lines; /* ANNOTATION_NONE until a walk has found the line */
    git_oid *origins;  /* the same, with what earlier runs have found */
} File;

struct Worker {
    const char *since;
    const Progress *progress;
    Mailbox *messages;
    Arena *commits;
    GHashTable *checkouts; /* by the repository's folder */
    GHashTable *files;     /* by the name that was asked about */
};

static void checkout_free(void *data) {
    Checkout *checkout = data;
    g_clear_pointer(&checkout->memo, change_memo_free);
    g_clear_pointer(&checkout->since, ancestry_free);
    g_clear_pointer(&checkout->repository, repository_free);
    g_free(checkout);
}

static void file_free(void *data) {
    File *file = data;
    version_unref(file->version);
    source_unref(file->source);
    g_free(file->lines);
    g_free(file->origins);
    g_free(file);
}

Worker *worker_new(const char *since, const Progress *progress, Mailbox *messages) {
    libgit2_start();
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){
        .since = since,
        .progress = progress,
        .messages = messages,
        .commits = arena_new(),
        .checkouts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, checkout_free),
        .files = g_hash_table_new_full(NULL, NULL, NULL, file_free),
    };
    return worker;
}

void worker_free(Worker *worker) {
    g_hash_table_unref(worker->files);
    g_hash_table_unref(worker->checkouts);
    arena_unref(worker->commits);
    g_free(worker);
}

void worker_post(const Worker *worker, WorkerMessage message) {
    mailbox_post(worker->messages, g_memdup2(&message, sizeof message));
}

static void warn(const Worker *worker, const char *text) {
    worker_post(worker, (WorkerMessage){.warning = intern(text)});
}

static void warn_of_failure(const Worker *worker, const char *subject, const GError *error) {
    if (error) {
        g_autofree char *message =
            g_strdup_printf("git: cannot read the history of %s: %s", subject, error->message);
        warn(worker, message);
    }
}

static Checkout *checkout_open(Worker *worker, const char *folder, const char *git_folder) {
    Checkout *checkout = g_new0(Checkout, 1);
    g_autoptr(GError) error = NULL;
    Repository *repository = repository_open(folder, worker->commits, &error);
    if (!repository) {
        warn_of_failure(worker, git_folder, error);
        return checkout;
    }
    checkout->repository = repository;
    checkout->memo = change_memo_new(repository);
    for (guint i = 0; i < repository->warnings->len; i++) {
        warn(worker, repository->warnings->pdata[i]);
    }
    if (worker->since && !(checkout->since = ancestry_new(repository, worker->since, &error))) {
        warn(worker, error->message);
    }
    return checkout;
}

static Checkout *checkout_around(Worker *worker, const char *real_path) {
    g_autofree char *folder = g_path_get_dirname(real_path);
    g_autofree char *git_folder = repository_discover(folder);
    if (!git_folder) {
        return NULL;
    }
    Checkout *checkout = g_hash_table_lookup(worker->checkouts, git_folder);
    if (!checkout) {
        checkout = checkout_open(worker, folder, git_folder);
        g_hash_table_insert(worker->checkouts, g_steal_pointer(&git_folder), checkout);
    }
    return checkout;
}

static void file_open(Worker *worker, File *file, const char *name) {
    file->stamp = file_stamp(name);
    g_autofree char *real_path = realpath(name, NULL);
    /* A path through /proc/PID/root resolves to whatever has that name outside the container. */
    file->checkout =
        real_path && is_same_file(name, real_path) ? checkout_around(worker, real_path) : NULL;
    Repository *repository = file->checkout ? file->checkout->repository : NULL;
    g_autoptr(GError) error = NULL;
    file->version = repository ? version_on_disk(repository, real_path, &error) : NULL;
    Text text;
    if (!file->version || !version_text(repository, file->version, &text, &error)) {
        warn_of_failure(worker, name, error);
        return;
    }
    g_autoptr(GArray) lines = text_lines(text);
    file->line_count = lines->len;
    file->lines = g_new0(Annotation, lines->len);
    file->origins = blame_cache_load(repository, file->version, lines->len);
    if (file->checkout->since) {
        file->source = source_from_text(name, text.bytes, text.length);
    }
}

static File *file_named(Worker *worker, const char *name) {
    File *file = g_hash_table_lookup(worker->files, name);
    if (!file) {
        file = g_new0(File, 1);
        file_open(worker, file, name);
        g_hash_table_insert(worker->files, (void *)name, file);
    }
    return file;
}

/* False once cancelled. A failure is said, and leaves lines unfound. */
static bool walk(Worker *worker, File *file, Blame blame, const GArray *lines) {
    if (lines->len == 0) {
        return true;
    }
    blame.repository = file->checkout->repository;
    blame.progress = worker->progress;
    g_autoptr(GError) error = NULL;
    bool done =
        blame_lines(&blame, file->version, (const uint32_t *)lines->data, lines->len, &error);
    warn_of_failure(worker, file->version->path, error);
    return done || error;
}

static void set_origin(File *file, uint32_t line, git_commit *commit) {
    Checkout *checkout = file->checkout;
    bool changed = checkout->since && !ancestry_contains(checkout->since, commit);
    file->origins[line] = commit ? *git_commit_id(commit) : (git_oid){0};
    file->lines[line] = (Annotation){
        .kind = commit ? ANNOTATION_COMMITTED : ANNOTATION_UNCOMMITTED,
        .commit = commit ? repository_describe(checkout->repository, commit) : NULL,
        .compared = checkout->since != NULL,
        .line_changed = changed,
        .function_changed = changed,
    };
}

static void annotate_line(void *file, Version *origin, TracedLine line) {
    set_origin(file, line.asked, origin->commit);
}

static void want_line(File *file, GArray *wanted, uint32_t line) {
    if (line >= file->line_count || file->lines[line].kind != ANNOTATION_NONE) {
        return;
    }
    g_autoptr(git_commit) known = NULL;
    if (!git_oid_is_zero(&file->origins[line]) &&
        git_commit_lookup(&known, file->checkout->repository->git, &file->origins[line]) == 0) {
        set_origin(file, line, known);
    } else {
        g_array_append_val(wanted, line);
    }
}

static bool annotate(Worker *worker, File *file, const GArray *wanted) {
    uint64_t commits = 0;
    Blame blame = {.found = annotate_line,
                   .payload = file,
                   .memo = wanted->len ? file->checkout->memo : NULL,
                   .commits = &commits};
    bool done = walk(worker, file, blame, wanted);
    if (commits >= LEAST_CACHED_COMMITS) {
        blame_cache_store(file->checkout->repository, file->version, file->origins,
                          file->line_count);
    }
    return done;
}

typedef struct {
    Ancestry *since;
    bool changed;
    Version *origin;
    uint32_t shift;
} FunctionCheck;

/* Old lines that have not all moved alike had something removed from between them. */
static void check_line(void *payload, Version *origin, TracedLine line) {
    FunctionCheck *check = payload;
    uint32_t shift = line.here - line.asked;
    check->changed |= !ancestry_contains(check->since, origin->commit) ||
                      (check->origin == origin && check->shift != shift);
    version_unref(check->origin);
    check->origin = version_ref(origin);
    check->shift = shift;
}

/* The lines, from 0, of the function that the query is about; none outside any function. */
static GArray *function_lines(const File *file, const QueryKey *key) {
    GArray *lines = g_array_new(false, false, sizeof(uint32_t));
    uint32_t line = key->place.line;
    uint32_t first = key->function_line;
    FunctionBody body;
    if (first == 0 || first > line || !source_function_body(file->source, first, 0, &body) ||
        body.close->line < line) {
        if (!source_enclosing_body(file->source, line, 0, &body)) {
            return lines;
        }
        first = body.open->line;
    }
    for (uint32_t index = first - 1; index < MIN(body.close->line, file->line_count); index++) {
        g_array_append_val(lines, index);
    }
    return lines;
}

static bool compare_function(Worker *worker, File *file, Query *query) {
    if (!query->line.compared || query->line.line_changed) {
        return true;
    }
    g_autoptr(GArray) lines = function_lines(file, &query->key);
    FunctionCheck check = {.since = file->checkout->since};
    Blame blame = {.limit = check.since, .found = check_line, .payload = &check};
    bool done = walk(worker, file, blame, lines);
    version_unref(check.origin);
    query->line.function_changed = check.changed;
    return done;
}

static void answer_lines(Worker *worker, File *file, Query *const *queries, size_t count) {
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        want_line(file, wanted, queries[i]->key.place.line - 1);
    }
    if (!annotate(worker, file, wanted)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t line = queries[i]->key.place.line;
        queries[i]->line = line <= file->line_count ? file->lines[line - 1] : (Annotation){0};
        queries[i]->answered = compare_function(worker, file, queries[i]);
    }
}

static bool answer_file(Worker *worker, File *file, Query *query) {
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t line = 0; line < file->line_count; line++) {
        want_line(file, wanted, line);
    }
    if (!annotate(worker, file, wanted)) {
        return false;
    }
    query->file.lines =
        arena_copy(query->arena, file->lines, file->line_count * sizeof(Annotation));
    query->file.line_count = file->line_count;
    return true;
}

static const char *why_no_history(const File *file) {
    if (!file->checkout) {
        return file->stamp.inode ? "This file is in no git repository" : "This file is missing";
    }
    return file->checkout->repository ? "This file is not in git"
                                      : "This file's repository cannot be read";
}

static bool answer_change(Worker *worker, const File *file, Query *query) {
    const ChangeRef *place = &query->key.place;
    query->change = (Change){0};
    if (!file->version) {
        query->change.problem = why_no_history(file);
        return true;
    }
    Repository *repository = file->checkout->repository;
    g_autoptr(GError) error = NULL;
    g_autoptr(Version) start =
        place->commit ? version_in_commit(repository, place->commit, place->path, &error)
                      : version_ref(file->version);
    ChangeReader reader = {repository, worker->progress, query->arena, place->file};
    bool done = start && change_read(&reader, start, place->line, &query->change, &error);
    if (error) {
        query->change = (Change){.problem = arena_string(query->arena, error->message)};
    }
    return done || error;
}

void worker_answer(Worker *worker, Query *const *queries, size_t count) {
    const QueryKey *first = &queries[0]->key;
    File *file = file_named(worker, first->place.file);
    if (first->kind == QUERY_LINE) {
        answer_lines(worker, file, queries, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        Query *query = queries[i];
        arena_unref(query->arena);
        query->arena = arena_new();
        query->answered = first->kind == QUERY_FILE ? answer_file(worker, file, query)
                                                    : answer_change(worker, file, query);
    }
}

static void check_checkout(G_GNUC_UNUSED void *key, void *value, G_GNUC_UNUSED void *payload) {
    Checkout *checkout = value;
    checkout->stale = checkout->repository && repository_is_stale(checkout->repository);
}

static gboolean checkout_is_stale(G_GNUC_UNUSED void *key, void *value,
                                  G_GNUC_UNUSED void *payload) {
    return ((Checkout *)value)->stale;
}

static gboolean report_if_outdated(void *name, void *value, void *payload) {
    const Worker *worker = payload;
    const File *file = value;
    if ((!file->checkout || !file->checkout->stale) &&
        file_stamp_equal(file->stamp, file_stamp(name))) {
        return false;
    }
    worker_post(worker, (WorkerMessage){.outdated_file = name});
    return true;
}

void worker_revalidate(Worker *worker) {
    g_hash_table_foreach(worker->checkouts, check_checkout, NULL);
    g_hash_table_foreach_remove(worker->files, report_if_outdated, worker);
    g_hash_table_foreach_remove(worker->checkouts, checkout_is_stale, NULL);
}
