#include "panes/finder/place_search.h"

#include "base/path.h"

#include <string.h>

enum {
    SCORE_RUN = 48,
    SCORE_WORD_START = 40,
    SCORE_PART_START = 16, /* on top of a word's */
    SCORE_LAST_PART = 12,
    SCORE_ENDS_NAME = 24,
    COST_GAP = 16,
    START_LIMIT = 16, /* places tried for the first letter */
};

static bool same_letter(char one, char other) {
    return g_ascii_tolower(one) == g_ascii_tolower(other);
}

static bool separates_parts(char byte) {
    return byte == '/' || byte == ':';
}

static int place_score(const char *name, const char *at, const char *last_part) {
    int score = at >= last_part ? SCORE_LAST_PART : 0;
    if (at == name || separates_parts(at[-1])) {
        return score + SCORE_WORD_START + SCORE_PART_START;
    }
    bool starts_word =
        !g_ascii_isalnum(at[-1]) || (g_ascii_islower(at[-1]) && g_ascii_isupper(at[0]));
    return score + (starts_word ? SCORE_WORD_START : 0);
}

static const char *find_letter(const char *text, char letter) {
    while (*text && !same_letter(*text, letter)) {
        text++;
    }
    return *text ? text : NULL;
}

/* Takes each letter at its first chance, the first one at `start`. */
static int score_from(const char *pattern, const char *name, const char *start,
                      const char *last_part) {
    int score = 0;
    const char *next = start;
    for (; *pattern; pattern++) {
        if (*pattern == ' ') {
            continue;
        }
        const char *at = find_letter(next, *pattern);
        if (!at) {
            return FUZZY_NO_MATCH;
        }
        score += place_score(name, at, last_part);
        if (at != start) {
            score += at == next ? SCORE_RUN : -COST_GAP;
        }
        next = at + 1;
    }
    return score + (*next ? 0 : SCORE_ENDS_NAME);
}

int fuzzy_score(const char *pattern, const char *name) {
    pattern += strspn(pattern, " ");
    if (!*pattern) {
        return 0;
    }
    size_t length = strlen(name);
    const char *last_part = name + length;
    while (last_part > name && !separates_parts(last_part[-1])) {
        last_part--;
    }
    int best = FUZZY_NO_MATCH;
    const char *start = find_letter(name, *pattern);
    for (int tried = 0; start && tried < START_LIMIT; tried++) {
        int score = score_from(pattern, name, start, last_part);
        if (score == FUZZY_NO_MATCH) {
            break;
        }
        best = MAX(best, score - (int)MIN(length, G_MAXUINT16));
        start = find_letter(start + 1, *pattern);
    }
    return best;
}

void place_search_start(PlaceSearch *search, const Place *places, uint32_t count,
                        const char *typed) {
    place_search_clear(search);
    search->places = places;
    search->place_count = count;
    search->pattern = g_strstrip(g_strdup(typed));
    char *colon = strrchr(search->pattern, ':');
    guint64 line = 0;
    if (colon &&
        (!colon[1] || g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))) {
        *colon = '\0';
        search->line = (uint32_t)line;
    }
}

/* A file goes by its own name, unless the pattern names a folder too. */
static int score_place(const PlaceSearch *search, const Place *place) {
    const char *file = place->position.file;
    if (!file || (place->function && search->line)) {
        return FUZZY_NO_MATCH;
    }
    if (place->function) {
        return fuzzy_score(search->pattern, place->function);
    }
    return fuzzy_score(search->pattern, strchr(search->pattern, '/') ? file : path_base_name(file));
}

static void rank(PlaceSearch *search, PlaceMatch match) {
    uint32_t at = search->best_count;
    while (at > 0 && search->best[at - 1].score < match.score) {
        at--;
    }
    if (at < PLACE_MATCH_LIMIT) {
        search->best_count = MIN(search->best_count + 1, PLACE_MATCH_LIMIT);
        memmove(&search->best[at + 1], &search->best[at],
                (search->best_count - 1 - at) * sizeof match);
        search->best[at] = match;
    }
}

bool place_search_advance(PlaceSearch *search, uint32_t count) {
    for (; count > 0 && search->searched < search->place_count; count--) {
        const Place *place = &search->places[search->searched++];
        int score = score_place(search, place);
        if (score != FUZZY_NO_MATCH) {
            search->match_count++;
            rank(search, (PlaceMatch){place, score});
        }
    }
    return search->searched < search->place_count;
}

void place_search_clear(PlaceSearch *search) {
    g_free(search->pattern);
    *search = (PlaceSearch){0};
}
