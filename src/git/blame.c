#include "git/blame.h"

#include "git/line_match.h"

#include <string.h>

/* A version that may have written these lines. */
typedef struct {
    Version *version;
    GArray *lines; /* of TracedLine */
} Candidate;

typedef struct {
    const Blame *blame;
    GSequence *candidates; /* latest first, so that lines which parted at a merge meet again */
} Walk;

static GArray *lines_new(void) {
    return g_array_new(false, false, sizeof(TracedLine));
}

static void candidate_free(void *data) {
    Candidate *candidate = data;
    version_unref(candidate->version);
    g_array_unref(candidate->lines);
    g_free(candidate);
}

static int candidate_order(const void *left, const void *right, G_GNUC_UNUSED void *payload) {
    const Version *a = ((const Candidate *)left)->version;
    const Version *b = ((const Candidate *)right)->version;
    if (!a->commit || !b->commit) {
        return (a->commit != NULL) - (b->commit != NULL);
    }
    int order = commit_order(a->commit, b->commit);
    return order ? order : strcmp(a->path, b->path);
}

static void add_candidate(Walk *walk, Version *version, GArray *lines) {
    if (lines->len == 0) {
        return;
    }
    Candidate candidate = {version, lines};
    GSequenceIter *known = g_sequence_lookup(walk->candidates, &candidate, candidate_order, NULL);
    if (known) {
        g_array_append_vals(((Candidate *)g_sequence_get(known))->lines, lines->data, lines->len);
        return;
    }
    version_ref(version);
    g_array_ref(lines);
    g_sequence_insert_sorted(walk->candidates, g_memdup2(&candidate, sizeof candidate),
                             candidate_order, NULL);
}

/* Hands on the lines that the parent has too; with `guess`, those that resemble one of its own. */
static bool pass_to_parent(Walk *walk, const Candidate *candidate, Version *parent, bool guess,
                           GError **error) {
    const Blame *blame = walk->blame;
    Text old_text;
    Text new_text;
    if (!version_text(blame->repository, candidate->version, &new_text, error) ||
        !version_text(blame->repository, parent, &old_text, error)) {
        return false;
    }
    g_autoptr(GArray) hunks = hunks_between(old_text, new_text, error);
    if (!hunks) {
        return false;
    }
    g_autoptr(LineMatches) matches =
        guess ? line_matches_new(old_text, new_text, hunks, blame->progress) : NULL;
    g_autoptr(GArray) passed = g_array_set_size(lines_new(), candidate->lines->len);
    guint passed_count = 0;
    guint kept_count = 0;
    for (guint i = 0; i < candidate->lines->len; i++) {
        TracedLine line = g_array_index(candidate->lines, TracedLine, i);
        if (!hunks_trace(hunks, &line.here) || (guess && line_matches_trace(matches, &line.here))) {
            g_array_index(passed, TracedLine, passed_count++) = line;
        } else {
            g_array_index(candidate->lines, TracedLine, kept_count++) = line;
        }
    }
    g_array_set_size(candidate->lines, kept_count);
    add_candidate(walk, parent, g_array_set_size(passed, passed_count));
    return !progress_cancelled(blame->progress);
}

static bool pass_to_parents(Walk *walk, const Candidate *candidate, const GPtrArray *parents,
                            bool guess, GError **error) {
    for (guint i = 0; i < parents->len && candidate->lines->len > 0; i++) {
        if (!pass_to_parent(walk, candidate, parents->pdata[i], guess, error)) {
            return false;
        }
    }
    return true;
}

static void report_lines(const Blame *blame, const Candidate *candidate) {
    for (guint i = 0; i < candidate->lines->len; i++) {
        blame->found(blame->payload, candidate->version,
                     g_array_index(candidate->lines, TracedLine, i));
    }
}

static bool examine(Walk *walk, const Candidate *candidate, GError **error) {
    const Blame *blame = walk->blame;
    Version *version = candidate->version;
    if (blame->limit && ancestry_contains(blame->limit, version->commit)) {
        report_lines(blame, candidate);
        return true;
    }
    const git_oid *own = blame->memo && version->commit ? git_commit_id(version->commit) : NULL;
    const git_oid *earliest =
        own ? change_memo_skip(blame->memo, own, version->path, blame->progress, blame->commits)
            : NULL;
    if (own && !git_oid_equal(earliest, own)) {
        g_autoptr(Version) same = version_same_in(blame->repository, version, earliest, error);
        if (same) {
            add_candidate(walk, same, candidate->lines);
        }
        return same;
    }
    g_autoptr(GPtrArray) parents = version_parents(blame->repository, version, error);
    if (!parents) {
        return false;
    }
    Version *first = parents->len > 0 ? parents->pdata[0] : NULL;
    if (first && git_oid_equal(&first->id, &version->id)) {
        add_candidate(walk, first, candidate->lines);
        return true;
    }
    bool ignored = version->commit && g_hash_table_contains(blame->repository->ignored,
                                                            git_commit_id(version->commit));
    if (!pass_to_parents(walk, candidate, parents, false, error) ||
        (ignored && !pass_to_parents(walk, candidate, parents, true, error))) {
        return false;
    }
    report_lines(blame, candidate);
    return true;
}

bool blame_lines(const Blame *blame, Version *start, const uint32_t *lines, size_t count,
                 GError **error) {
    g_autoptr(GSequence) candidates = g_sequence_new(candidate_free);
    Walk walk = {blame, candidates};
    g_autoptr(GArray) traced = lines_new();
    for (size_t i = 0; i < count; i++) {
        TracedLine line = {lines[i], lines[i]};
        g_array_append_val(traced, line);
    }
    add_candidate(&walk, start, traced);
    while (!g_sequence_is_empty(candidates)) {
        GSequenceIter *latest = g_sequence_get_begin_iter(candidates);
        if (progress_cancelled(blame->progress) || !examine(&walk, g_sequence_get(latest), error)) {
            return false;
        }
        g_sequence_remove(latest);
    }
    return true;
}
