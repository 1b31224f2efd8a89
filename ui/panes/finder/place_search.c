#include "panes/finder/place_search.h"

#include "base/path.h"
#include "panes/finder/fuzzy.h"

#include <string.h>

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
