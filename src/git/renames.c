#include "git/renames.h"

#include "base/path.h"

enum {
    FULL_SCORE = 60000,
    LEAST_SCORE = FULL_SCORE / 2,
    SAME_NAME_SCORE = FULL_SCORE * 3 / 4, /* enough to prefer the one file of the same base name */
    LONGEST_CHUNK = 64,
};

typedef struct {
    const DeletedFile *file;
    uint64_t score;
    bool same_name;
} Candidate;

/* Cuts the text at each line's end and every LONGEST_CHUNK bytes: hash of a chunk -> its bytes. */
static GHashTable *chunks_of(Text text) {
    GHashTable *chunks = g_hash_table_new(NULL, NULL);
    guint hash = 0;
    guint length = 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        if (byte == '\r' && i + 1 < text.length && text.bytes[i + 1] == '\n') {
            continue;
        }
        hash = hash * 33 + (guchar)byte;
        if (++length == LONGEST_CHUNK || byte == '\n') {
            guint before = GPOINTER_TO_UINT(g_hash_table_lookup(chunks, GUINT_TO_POINTER(hash)));
            g_hash_table_insert(chunks, GUINT_TO_POINTER(hash), GUINT_TO_POINTER(before + length));
            hash = length = 0;
        }
    }
    return chunks;
}

static uint64_t common_bytes(Text old_text, GHashTable *new_chunks) {
    g_autoptr(GHashTable) old_chunks = chunks_of(old_text);
    uint64_t common = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, old_chunks);
    for (void *hash, *bytes; g_hash_table_iter_next(&iterator, &hash, &bytes);) {
        common +=
            MIN(GPOINTER_TO_UINT(bytes), GPOINTER_TO_UINT(g_hash_table_lookup(new_chunks, hash)));
    }
    return common;
}

/* The share of the larger text that the two have in common. */
static uint64_t similarity(Text old_text, Text new_text, GHashTable *new_chunks) {
    size_t larger = MAX(old_text.length, new_text.length);
    if (larger == 0 || MIN(old_text.length, new_text.length) * FULL_SCORE < larger * LEAST_SCORE) {
        return 0;
    }
    return common_bytes(old_text, new_chunks) * FULL_SCORE / larger;
}

static const DeletedFile *best_of(const GArray *candidates) {
    Candidate best = {0};
    for (guint i = 0; i < candidates->len; i++) {
        Candidate candidate = g_array_index(candidates, Candidate, i);
        if (candidate.score > best.score ||
            (candidate.score == best.score && candidate.same_name && !best.same_name)) {
            best = candidate;
        }
    }
    return best.score >= LEAST_SCORE ? best.file : NULL;
}

static Candidate *only_same_name(GArray *candidates) {
    Candidate *found = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        if (g_array_index(candidates, Candidate, i).same_name) {
            if (found) {
                return NULL;
            }
            found = &g_array_index(candidates, Candidate, i);
        }
    }
    return found;
}

static uint64_t score(git_repository *git, Candidate *candidate, Text text, GHashTable *chunks) {
    g_autoptr(git_blob) blob = NULL;
    if (git_blob_lookup(&blob, git, &candidate->file->id) == 0) {
        candidate->score = similarity(blob_text(blob), text, chunks);
    }
    return candidate->score;
}

const DeletedFile *rename_source(git_repository *git, const GArray *deleted, const char *path,
                                 const git_oid *id, Text text) {
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (guint i = 0; i < deleted->len; i++) {
        const DeletedFile *file = &g_array_index(deleted, DeletedFile, i);
        Candidate candidate = {file, git_oid_equal(&file->id, id) ? FULL_SCORE : 0,
                               g_str_equal(path_base_name(file->path), path_base_name(path))};
        g_array_append_val(candidates, candidate);
    }
    const DeletedFile *identical = best_of(candidates);
    if (identical) {
        return identical;
    }
    g_autoptr(GHashTable) chunks = chunks_of(text);
    Candidate *same_name = only_same_name(candidates);
    if (same_name && score(git, same_name, text, chunks) >= SAME_NAME_SCORE) {
        return same_name->file;
    }
    for (guint i = 0; i < candidates->len; i++) {
        score(git, &g_array_index(candidates, Candidate, i), text, chunks);
    }
    return best_of(candidates);
}

const DeletedFile *rename_guess(git_repository *git, const GArray *deleted, Text text) {
    g_autoptr(GHashTable) chunks = chunks_of(text);
    const DeletedFile *best = NULL;
    uint64_t most = 0;
    for (guint i = 0; i < deleted->len; i++) {
        const DeletedFile *file = &g_array_index(deleted, DeletedFile, i);
        g_autoptr(git_blob) blob = NULL;
        if (git_blob_lookup(&blob, git, &file->id) != 0) {
            continue;
        }
        uint64_t common = common_bytes(blob_text(blob), chunks);
        if (common > most && common * 2 >= MIN(blob_text(blob).length, text.length)) {
            most = common;
            best = file;
        }
    }
    return best;
}
