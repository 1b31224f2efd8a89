#include "git/move_search.h"

#include "git/line_match.h"

#include <string.h>

enum {
    LEAST_SIMILARITY_ALONE = 80, /* per cent, for a line whose neighbours did not come with it */
    BLOCK_REACH = 32,            /* lines compared on each side */
    FILE_LIMIT = 2000,
    BYTE_LIMIT = 32 << 20,
};

typedef struct {
    const MoveQuery *query;
    Sightings found;
    size_t files;
    size_t bytes;
    bool skipped;
} Search;

typedef struct {
    Version *version;
    const GArray *lines; /* of Text */
    const bool *removed; /* for each line */
    bool keeps_line;     /* another file, in which the commit wrote that line too */
} OldFile;

/* The neighbours that two lines have in common. */
typedef struct {
    size_t weight;
    size_t removed_weight;
} Block;

static Text trimmed_line(const GArray *lines, int64_t index) {
    Text line = g_array_index(lines, Text, index);
    while (line.length > 0 && g_ascii_isspace(line.bytes[0])) {
        line = (Text){line.bytes + 1, line.length - 1};
    }
    while (line.length > 0 && g_ascii_isspace(line.bytes[line.length - 1])) {
        line.length--;
    }
    return line;
}

static bool text_equal(Text a, Text b) {
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static Block block_around(const MoveQuery *query, const OldFile *file, uint32_t old_line) {
    Block block = {0};
    int64_t first = query->added.new_start;
    for (int64_t step = -1; step <= 1; step += 2) {
        for (int64_t offset = step; ABS(offset) <= BLOCK_REACH; offset += step) {
            int64_t old = old_line + offset;
            int64_t new = query->line + offset;
            if (old < 0 || old >= file->lines->len || new < first ||
                new >= first + query->added.new_count ||
                !text_equal(trimmed_line(file->lines, old), trimmed_line(query->lines, new))) {
                break;
            }
            size_t weight = line_weight(trimmed_line(query->lines, new));
            block.weight += weight;
            block.removed_weight += file->removed[old] ? weight : 0;
        }
    }
    return block;
}

/* The line's own file is searched first. It wins a tie, and casts doubt on any other. */
static void offer(const Search *search, Sighting *best, Sighting sighting) {
    const Version *own_file = search->query->parent;
    if (sighting.score > best->score) {
        sighting.convincing &=
            !best->version || best->version != own_file || sighting.version == own_file;
        version_unref(best->version);
        *best = sighting;
        version_ref(best->version);
    } else if (sighting.score == best->score) {
        best->convincing = false;
    }
}

static void consider_same(Search *search, const OldFile *file, uint32_t line) {
    const MoveQuery *query = search->query;
    Text text = g_array_index(query->lines, Text, query->line);
    Block block = block_around(query, file, line);
    size_t weight = block.weight + line_weight(text);
    size_t removed_weight = block.removed_weight + (file->removed[line] ? line_weight(text) : 0);
    size_t enough = file->version == query->parent ? LEAST_WEIGHT : LEAST_WEIGHT_ELSEWHERE;
    Sighting sighting = {file->version, line, weight, weight >= enough,
                         text_equal(text, g_array_index(file->lines, Text, line))};
    /* By the block, since a diff may pair a line of a moved block with a stranger. */
    if (weight >= LEAST_WEIGHT && removed_weight * 2 > weight && !file->keeps_line) {
        offer(search, &search->found.moved, sighting);
    } else if (weight >= LEAST_WEIGHT_ELSEWHERE) {
        offer(search, &search->found.copied, sighting);
    }
}

static void consider_similar(Search *search, const OldFile *file, uint32_t line, Text text) {
    Text old = trimmed_line(file->lines, line);
    if (MAX(old.length, text.length) > 3 * MIN(old.length, text.length)) {
        return; /* too unlike in length to reach LEAST_SIMILARITY */
    }
    unsigned similarity = line_similarity(old, text);
    if (similarity < LEAST_SIMILARITY) {
        return;
    }
    size_t company = block_around(search->query, file, line).removed_weight;
    if (company >= LEAST_WEIGHT_ELSEWHERE ||
        (similarity >= LEAST_SIMILARITY_ALONE && line_weight(text) >= LEAST_WEIGHT)) {
        size_t score = similarity + MIN(company, LEAST_WEIGHT_ELSEWHERE);
        offer(search, &search->found.similar, (Sighting){file->version, line, score});
    }
}

static bool adds_line(const GArray *hunks, Text new_text, Text text) {
    g_autoptr(GArray) lines = text_lines(new_text);
    for (uint32_t i = 0; i < lines->len; i++) {
        if (text_equal(trimmed_line(lines, i), text) && hunks_trace(hunks, &(uint32_t){i})) {
            return true;
        }
    }
    return false;
}

static bool search_texts(Search *search, Version *old, Text old_text, Text new_text) {
    const MoveQuery *query = search->query;
    g_autoptr(GArray) hunks = hunks_between(old_text, new_text, NULL);
    if (!hunks) {
        return false;
    }
    g_autoptr(GArray) lines = text_lines(old_text);
    g_autofree bool *removed = g_new0(bool, lines->len + 1);
    for (guint i = 0; i < hunks->len; i++) {
        const Hunk *hunk = &g_array_index(hunks, Hunk, i);
        memset(removed + hunk->old_start, true, hunk->old_count);
    }
    Text text = trimmed_line(query->lines, query->line);
    OldFile file = {old, lines, removed, old != query->parent && adds_line(hunks, new_text, text)};
    for (uint32_t line = 0; line < lines->len && !progress_cancelled(query->progress); line++) {
        if (text_equal(trimmed_line(lines, line), text)) {
            consider_same(search, &file, line);
        } else if (removed[line]) {
            consider_similar(search, &file, line, text);
        }
    }
    return true;
}

static void search_file(Search *search, Version *old, Version *new) {
    Repository *repository = search->query->repository;
    Text old_text = {0};
    Text new_text = {"", 0};
    if (!version_text(repository, old, &old_text, NULL) ||
        (new && !version_text(repository, new, &new_text, NULL))) {
        search->skipped = true;
        return;
    }
    search->bytes += old_text.length + new_text.length;
    if (old == search->query->parent ||
        (search->bytes <= BYTE_LIMIT && !git_blob_is_binary(old->blob))) {
        search->skipped |= !search_texts(search, old, old_text, new_text);
    }
}

static bool visit_file(void *payload, Version *old, Version *new) {
    Search *search = payload;
    const Version *parent = search->query->parent;
    if (!parent || old->path != parent->path || !git_oid_equal(&old->id, &parent->id)) {
        search_file(search, old, new);
    }
    return ++search->files <= FILE_LIMIT && search->bytes <= BYTE_LIMIT &&
           !progress_cancelled(search->query->progress);
}

Sightings move_search(const MoveQuery *query) {
    Search search = {query};
    if (query->parent) {
        search_file(&search, query->parent, query->version);
    }
    bool visited = !query->version->commit ||
                   version_visit_changes(query->repository, query->version, visit_file, &search);
    search.found.complete = visited && !search.skipped;
    return search.found;
}

void sightings_clear(Sightings *sightings) {
    version_unref(sightings->moved.version);
    version_unref(sightings->similar.version);
    version_unref(sightings->copied.version);
}
