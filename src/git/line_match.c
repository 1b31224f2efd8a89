#include "git/line_match.h"

#include <stdlib.h>

enum {
    SEARCH_DISTANCE = 10,   /* around a line's proportional place in its hunk */
    NEARNESS_SCALE = 1000,  /* so that distance only breaks ties */
    LEAST_SHARED_PAIRS = 10 /* for a match outside the hunk */
};

enum {
    NO_LINE = -1,
    NOT_RANKED = -1,
    UNMATCHED = -2,
};

/* A line's adjacent letters, sorted, with case and the kind of white space ignored. */
typedef struct {
    uint16_t *pairs;
    size_t count;
} Pairs;

typedef struct {
    int64_t certainty;
    int64_t best;
    int64_t second;
    int64_t distant; /* the answer where the hunk has none */
} Match;

struct LineMatches {
    GArray *old_lines; /* of Pairs */
    GArray *new_lines;
    Match *of_line; /* one for each new line */
};

static int compare_pairs(const void *a, const void *b) {
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

static Pairs pairs_of(Text line) {
    Pairs result = {g_new(uint16_t, line.length + 1), 0};
    uint16_t pair = 0;
    for (size_t i = 0; i <= line.length; i++) {
        bool blank = i == line.length || g_ascii_isspace(line.bytes[i]);
        pair = (uint16_t)(pair << 8 | (blank ? 0 : (guchar)g_ascii_tolower(line.bytes[i])));
        if (pair) {
            result.pairs[result.count++] = pair;
        }
    }
    qsort(result.pairs, result.count, sizeof pair, compare_pairs);
    return result;
}

static void pairs_clear(void *pairs) {
    g_free(((Pairs *)pairs)->pairs);
}

static GArray *pairs_of_lines(Text text) {
    g_autoptr(GArray) lines = text_lines(text);
    GArray *all = g_array_sized_new(false, false, sizeof(Pairs), lines->len);
    g_array_set_clear_func(all, pairs_clear);
    for (guint i = 0; i < lines->len; i++) {
        Pairs pairs = pairs_of(g_array_index(lines, Text, i));
        g_array_append_val(all, pairs);
    }
    return all;
}

/* With `use_up`, the old line loses them, so that its other part can match another line. */
static int64_t count_shared(Pairs *old, const Pairs *new, bool use_up) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < old->count; i++) {
        while (j < new->count && new->pairs[j] < old->pairs[i]) {
            j++;
        }
        if (j < new->count && new->pairs[j] == old->pairs[i]) {
            shared++;
            j++;
        } else if (use_up) {
            old->pairs[i - shared] = old->pairs[i];
        }
    }
    old->count -= use_up ? shared : 0;
    return (int64_t)shared;
}

static int64_t shared_pairs(const LineMatches *matches, int64_t old_line, int64_t new_line,
                            bool use_up) {
    return count_shared(&g_array_index(matches->old_lines, Pairs, old_line),
                        &g_array_index(matches->new_lines, Pairs, new_line), use_up);
}

size_t line_weight(Text line) {
    size_t weight = 0;
    for (size_t i = 0; i < line.length; i++) {
        weight += g_ascii_isalnum(line.bytes[i]) || (guchar)line.bytes[i] >= 0x80;
    }
    return weight;
}

unsigned line_similarity(Text a, Text b) {
    Pairs old = pairs_of(a);
    Pairs new = pairs_of(b);
    size_t total = old.count + new.count;
    size_t shared = (size_t)count_shared(&old, &new, false);
    pairs_clear(&old);
    pairs_clear(&new);
    return total ? (unsigned)(2 * shared * 100 / total) : 100;
}

static int64_t search_distance(const Hunk *hunk) {
    return MIN(SEARCH_DISTANCE, (int64_t)hunk->old_count - 1);
}

/* Finds the two best old lines in `part` of the hunk. A clear winner makes a certain match. */
static void rank(LineMatches *matches, const Hunk *hunk, const Hunk *part, int64_t line) {
    int64_t place = hunk->old_start + ((line - hunk->new_start) * 2 + 1) * hunk->old_count /
                                          ((int64_t)hunk->new_count * 2);
    int64_t first = MAX(place - search_distance(hunk), (int64_t)part->old_start);
    int64_t end = MIN(place + search_distance(hunk) + 1, part->old_start + part->old_count);
    int64_t best_score = 0;
    int64_t second_score = 0;
    Match *match = &matches->of_line[line];
    match->best = match->second = part->old_start;
    for (int64_t old = first; old < end; old++) {
        int64_t score =
            shared_pairs(matches, old, line, false) * (NEARNESS_SCALE - ABS(old - place));
        if (score > best_score) {
            second_score = best_score;
            match->second = match->best;
            best_score = score;
            match->best = old;
        } else if (score > second_score) {
            second_score = score;
            match->second = old;
        }
    }
    match->certainty = best_score ? best_score * 2 - second_score : UNMATCHED;
}

static int64_t most_certain_line(LineMatches *matches, const Hunk *hunk, const Hunk *part) {
    int64_t chosen = NO_LINE;
    int64_t certainty = NOT_RANKED;
    for (int64_t line = part->new_start; line < part->new_start + part->new_count; line++) {
        if (matches->of_line[line].certainty == NOT_RANKED) {
            rank(matches, hunk, part, line);
        }
        if (matches->of_line[line].certainty > certainty) {
            certainty = matches->of_line[line].certainty;
            chosen = line;
        }
    }
    return chosen;
}

/* Matches keep their order, so those that cross or touch a settled one are ranked again. */
static void settle(LineMatches *matches, const Hunk *hunk, const Hunk *part, int64_t settled) {
    int64_t old = matches->of_line[settled].best;
    shared_pairs(matches, old, settled, true);
    int64_t reach = ((2 * search_distance(hunk) + 1) * hunk->new_count - 1) / hunk->old_count;
    int64_t end = MIN(settled + reach + 1, part->new_start + part->new_count);
    for (int64_t line = MAX(settled - reach, (int64_t)part->new_start); line < end; line++) {
        Match *match = &matches->of_line[line];
        bool crosses = line < settled ? MAX(match->best, match->second) >= old
                                      : line > settled && MIN(match->best, match->second) <= old;
        if (crosses && match->certainty >= 0) {
            match->certainty = NOT_RANKED;
        }
    }
}

/* Settles the most certain line, then does the same on each side of it. */
static void match_hunk(LineMatches *matches, const Hunk *hunk) {
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Hunk));
    g_array_append_vals(parts, hunk, 1);
    while (parts->len > 0) {
        Hunk part = g_array_index(parts, Hunk, --parts->len);
        int64_t chosen = most_certain_line(matches, hunk, &part);
        if (chosen == NO_LINE) {
            continue;
        }
        settle(matches, hunk, &part, chosen);
        uint32_t line = (uint32_t)chosen;
        uint32_t old = (uint32_t)matches->of_line[line].best;
        Hunk after_and_before[] = {
            {old, part.old_start + part.old_count - old, line + 1,
             part.new_start + part.new_count - line - 1},
            {part.old_start, old + 1 - part.old_start, part.new_start, line - part.new_start},
        };
        g_array_append_vals(parts, after_and_before, 2);
    }
}

static int64_t match_anywhere(const LineMatches *matches, int64_t line) {
    int64_t best = NO_LINE;
    int64_t best_shared = LEAST_SHARED_PAIRS;
    for (int64_t old = 0; old < matches->old_lines->len; old++) {
        int64_t shared = shared_pairs(matches, old, line, false);
        bool as_near = best == NO_LINE || ABS(old - line) <= ABS(best - line);
        if (shared > best_shared || (shared == best_shared && as_near)) {
            best = old;
            best_shared = shared;
        }
    }
    return best;
}

LineMatches *line_matches_new(Text old_text, Text new_text, const GArray *hunks,
                              const Progress *progress) {
    LineMatches *matches = g_new(LineMatches, 1);
    matches->old_lines = pairs_of_lines(old_text);
    matches->new_lines = pairs_of_lines(new_text);
    matches->of_line = g_new(Match, matches->new_lines->len);
    for (guint line = 0; line < matches->new_lines->len; line++) {
        matches->of_line[line] = (Match){.certainty = NOT_RANKED, .distant = NO_LINE};
    }
    for (guint i = 0; i < hunks->len; i++) {
        const Hunk *hunk = &g_array_index(hunks, Hunk, i);
        if (hunk->old_count > 0) {
            match_hunk(matches, hunk);
        }
        for (uint32_t line = hunk->new_start; line < hunk->new_start + hunk->new_count; line++) {
            if (matches->of_line[line].certainty < 0 && !progress_cancelled(progress)) {
                matches->of_line[line].distant = match_anywhere(matches, line);
            }
        }
    }
    return matches;
}

void line_matches_free(LineMatches *matches) {
    g_free(matches->of_line);
    g_array_unref(matches->new_lines);
    g_array_unref(matches->old_lines);
    g_free(matches);
}

bool line_matches_trace(const LineMatches *matches, uint32_t *line) {
    const Match *match = &matches->of_line[*line];
    int64_t old = match->certainty >= 0 ? match->best : match->distant;
    if (old == NO_LINE) {
        return false;
    }
    *line = (uint32_t)old;
    return true;
}
