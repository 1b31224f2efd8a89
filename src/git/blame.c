#include "git/blame.h"

#include "git/likeness.h"

#include <string.h>

/* A version that may have written these lines. */
typedef struct {
    Version *version;
    GArray *lines; /* of TracedLine */
} Suspect;

typedef struct {
    const Blame *blame;
    GSequence *suspects; /* latest first, so that lines which parted at a merge meet again */
} Walk;

static GArray *lines_new(void) {
    return g_array_new(false, false, sizeof(TracedLine));
}

static void suspect_free(void *data) {
    Suspect *suspect = data;
    version_unref(suspect->version);
    g_array_unref(suspect->lines);
    g_free(suspect);
}

static int suspect_order(const void *left, const void *right, G_GNUC_UNUSED void *payload) {
    const Version *a = ((const Suspect *)left)->version;
    const Version *b = ((const Suspect *)right)->version;
    if (!a->commit || !b->commit) {
        return (a->commit != NULL) - (b->commit != NULL);
    }
    int order = commit_order(a->commit, b->commit);
    return order ? order : strcmp(a->path, b->path);
}

static void accuse(Walk *walk, Version *version, GArray *lines) {
    if (lines->len == 0) {
        return;
    }
    Suspect suspect = {version, lines};
    GSequenceIter *known = g_sequence_lookup(walk->suspects, &suspect, suspect_order, NULL);
    if (known) {
        g_array_append_vals(((Suspect *)g_sequence_get(known))->lines, lines->data, lines->len);
        return;
    }
    version_ref(version);
    g_array_ref(lines);
    g_sequence_insert_sorted(walk->suspects, g_memdup2(&suspect, sizeof suspect), suspect_order,
                             NULL);
}

/* Hands on the lines that the parent has too; with `guess`, those that resemble one of its own. */
static bool pass_to_parent(Walk *walk, const Suspect *suspect, Version *parent, bool guess,
                           GError **error) {
    const Blame *blame = walk->blame;
    Text old_text;
    Text new_text;
    if (!version_text(blame->repository, suspect->version, &new_text, error) ||
        !version_text(blame->repository, parent, &old_text, error)) {
        return false;
    }
    g_autoptr(GArray) hunks = hunks_between(old_text, new_text, error);
    if (!hunks) {
        return false;
    }
    g_autoptr(Likeness) likeness =
        guess ? likeness_new(old_text, new_text, hunks, blame->progress) : NULL;
    g_autoptr(GArray) passed = g_array_set_size(lines_new(), suspect->lines->len);
    guint passed_count = 0;
    guint kept_count = 0;
    for (guint i = 0; i < suspect->lines->len; i++) {
        TracedLine line = g_array_index(suspect->lines, TracedLine, i);
        if (!hunks_trace(hunks, &line.here) || (guess && likeness_trace(likeness, &line.here))) {
            g_array_index(passed, TracedLine, passed_count++) = line;
        } else {
            g_array_index(suspect->lines, TracedLine, kept_count++) = line;
        }
    }
    g_array_set_size(suspect->lines, kept_count);
    accuse(walk, parent, g_array_set_size(passed, passed_count));
    return !progress_cancelled(blame->progress);
}

static bool pass_to_parents(Walk *walk, const Suspect *suspect, const GPtrArray *parents,
                            bool guess, GError **error) {
    for (guint i = 0; i < parents->len && suspect->lines->len > 0; i++) {
        if (!pass_to_parent(walk, suspect, parents->pdata[i], guess, error)) {
            return false;
        }
    }
    return true;
}

static void convict(const Blame *blame, const Suspect *suspect) {
    for (guint i = 0; i < suspect->lines->len; i++) {
        blame->found(blame->payload, suspect->version,
                     g_array_index(suspect->lines, TracedLine, i));
    }
}

static bool examine(Walk *walk, const Suspect *suspect, GError **error) {
    const Blame *blame = walk->blame;
    Version *version = suspect->version;
    if (blame->horizon && ancestry_contains(blame->horizon, version->commit)) {
        convict(blame, suspect);
        return true;
    }
    g_autoptr(GPtrArray) parents = version_parents(blame->repository, version, error);
    if (!parents) {
        return false;
    }
    Version *first = parents->len > 0 ? parents->pdata[0] : NULL;
    if (first && git_oid_equal(&first->id, &version->id)) {
        accuse(walk, first, suspect->lines);
        return true;
    }
    bool ignored = version->commit && g_hash_table_contains(blame->repository->ignored,
                                                            git_commit_id(version->commit));
    if (!pass_to_parents(walk, suspect, parents, false, error) ||
        (ignored && !pass_to_parents(walk, suspect, parents, true, error))) {
        return false;
    }
    convict(blame, suspect);
    return true;
}

bool blame_lines(const Blame *blame, Version *start, const uint32_t *lines, size_t count,
                 GError **error) {
    g_autoptr(GSequence) suspects = g_sequence_new(suspect_free);
    Walk walk = {blame, suspects};
    g_autoptr(GArray) traced = lines_new();
    for (size_t i = 0; i < count; i++) {
        TracedLine line = {lines[i], lines[i]};
        g_array_append_val(traced, line);
    }
    accuse(&walk, start, traced);
    while (!g_sequence_is_empty(suspects)) {
        GSequenceIter *latest = g_sequence_get_begin_iter(suspects);
        if (progress_cancelled(blame->progress) || !examine(&walk, g_sequence_get(latest), error)) {
            return false;
        }
        g_sequence_remove(latest);
    }
    return true;
}
