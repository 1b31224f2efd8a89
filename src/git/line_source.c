#include "git/line_source.h"

#include "git/line_match.h"
#include "git/move_search.h"

enum {
    LONGEST_REPLACEMENT = 3, /* in a longer hunk, equal counts of unlike lines are chance */
};

/* What the diff of the line's own file says. An answer that it does not offer has no version. */
typedef struct {
    LineSource kept;     /* the line is unchanged, in a rename that git does not see */
    LineSource edited;   /* a like line of its hunk */
    LineSource respaced; /* the same but for white space, which can put it in another hunk */
    LineSource replaced; /* an unlike one, in its very place */
    LineSource nearby;
    Hunk hunk;
} InPlace;

static Text lines_text(const GArray *lines, uint32_t first, uint32_t count) {
    const char *start = g_array_index(lines, Text, first).bytes;
    Text last = g_array_index(lines, Text, first + count - 1);
    return (Text){start, (size_t)(last.bytes - start) + last.length};
}

static bool match_in_hunk(const MoveQuery *query, const GArray *old_lines, Hunk hunk,
                          uint32_t *old_line) {
    g_autoptr(GArray) whole = g_array_new(false, false, sizeof(Hunk));
    g_array_append_val(whole, ((Hunk){0, hunk.old_count, 0, hunk.new_count}));
    g_autoptr(LineMatches) matches = line_matches_new(
        lines_text(old_lines, hunk.old_start, hunk.old_count),
        lines_text(query->lines, hunk.new_start, hunk.new_count), whole, query->progress);
    uint32_t offset = query->line - hunk.new_start;
    if (!line_matches_trace(matches, &offset)) {
        return false;
    }
    *old_line = hunk.old_start + offset;
    return line_similarity(g_array_index(old_lines, Text, *old_line),
                           g_array_index(query->lines, Text, query->line)) >= LEAST_SIMILARITY;
}

static void read_hunk(const MoveQuery *query, Text old_text, InPlace *place) {
    Hunk hunk = place->hunk;
    Version *parent = query->parent;
    if (hunk.old_count == 0) {
        place->nearby = (LineSource){.version = old_text.length > 0 ? parent : NULL,
                                     .line = MAX(hunk.old_start, 1) - 1};
        return;
    }
    uint32_t opposite = hunk.old_start + MIN(query->line - hunk.new_start, hunk.old_count - 1);
    bool line_for_line = hunk.old_count == hunk.new_count;
    place->nearby = (LineSource){.version = parent, .line = opposite};
    g_autoptr(GArray) old_lines = text_lines(old_text);
    uint32_t match = 0;
    if (match_in_hunk(query, old_lines, hunk, &match)) {
        bool guessed = !line_for_line || match != opposite;
        place->edited = (LineSource){LINE_EDITED, guessed, parent, match};
    } else if (line_for_line && hunk.new_count <= LONGEST_REPLACEMENT) {
        place->replaced = (LineSource){LINE_EDITED, true, parent, opposite};
    }
}

static LineSource find_respaced(const MoveQuery *query, Text old_text, Text new_text) {
    g_autoptr(GArray) hunks = hunks_ignoring_space(old_text, new_text, NULL);
    uint32_t line = query->line;
    bool found = hunks && !hunks_trace(hunks, &line);
    return (LineSource){LINE_EDITED, true, found ? query->parent : NULL, line};
}

static bool compare_in_place(const MoveQuery *query, Text new_text, InPlace *place,
                             GError **error) {
    Text old_text;
    g_autoptr(GArray) hunks = version_text(query->repository, query->parent, &old_text, error)
                                  ? hunks_between(old_text, new_text, error)
                                  : NULL;
    if (!hunks) {
        return false;
    }
    uint32_t line = query->line;
    const Hunk *hunk = hunks_trace(hunks, &line);
    if (hunk) {
        place->hunk = *hunk;
        read_hunk(query, old_text, place);
        place->respaced = find_respaced(query, old_text, new_text);
    } else {
        bool guessed = line_weight(g_array_index(query->lines, Text, query->line)) < LEAST_WEIGHT;
        place->kept = (LineSource){LINE_MOVED, guessed, query->parent, line};
    }
    return true;
}

static LineSource choose(const InPlace *place, const Sightings *seen) {
    const Sighting *moved = &seen->moved;
    LineSource move = {moved->identical ? LINE_MOVED : LINE_EDITED,
                       !(moved->convincing && seen->complete), moved->version, moved->line};
    const LineSource best_first[] = {
        place->kept,
        moved->convincing ? move : (LineSource){0},
        place->edited.guessed ? (LineSource){0} : place->edited,
        place->respaced,
        move,
        place->edited,
        {LINE_EDITED, true, seen->similar.version, seen->similar.line},
        {LINE_COPIED, true, seen->copied.version, seen->copied.line},
        place->replaced,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(best_first); i++) {
        if (best_first[i].version) {
            return best_first[i];
        }
    }
    return (LineSource){seen->complete ? LINE_ADDED : LINE_UNTRACED, false, place->nearby.version,
                        place->nearby.line};
}

bool line_source_find(Repository *repository, const Progress *progress, Version *version,
                      uint32_t line, Version *parent, LineSource *source, GError **error) {
    if (!repository_parent(repository, version->commit, 0)) {
        *source = (LineSource){LINE_FIRST};
        return true;
    }
    Text text;
    if (!version_text(repository, version, &text, error)) {
        return false;
    }
    g_autoptr(GArray) lines = text_lines(text);
    g_autoptr(Version) guessed_parent = parent ? NULL : version_guess_parent(repository, version);
    MoveQuery query = {repository, progress, version, parent ? parent : guessed_parent,
                       lines,      line};
    InPlace place = {.hunk = {.new_count = lines->len}};
    if (query.parent && !compare_in_place(&query, text, &place, error)) {
        return false;
    }
    query.added = place.hunk;
    if (guessed_parent) {
        /* To git the whole file is new, so a place in the old one proves nothing by itself. */
        query.added = (Hunk){.new_count = lines->len};
        place.edited.guessed = true;
        place.replaced = place.nearby = (LineSource){0};
    }
    g_auto(Sightings) seen = move_search(&query);
    *source = choose(&place, &seen);
    /* A merge's diff from one parent also holds all the work of the other. */
    source->guessed |= repository_parent(repository, version->commit, 1) != NULL;
    if (source->version) {
        version_ref(source->version);
    }
    return true;
}
