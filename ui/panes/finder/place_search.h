/* The places that best match what the user has typed, found a slice at a time. */
#pragma once

#include "model/variable.h"

enum {
    PLACE_MATCH_LIMIT = 200,
    FUZZY_NO_MATCH = G_MININT,
};

typedef struct {
    const Place *place;
    int score;
} PlaceMatch;

typedef struct {
    const Place *places;
    uint32_t place_count;
    uint32_t searched;
    char *pattern;
    uint32_t line; /* from a ":41" at the end of what was typed; else 0 */

    PlaceMatch best[PLACE_MATCH_LIMIT]; /* best first */
    uint32_t best_count;
    uint32_t match_count;
} PlaceSearch;

/* `search` starts zeroed, and may be started again. It borrows the places. */
void place_search_start(PlaceSearch *search, const Place *places, uint32_t count,
                        const char *typed);
/* Looks at up to `count` more places; false once there are none left. */
bool place_search_advance(PlaceSearch *search, uint32_t count);
void place_search_clear(PlaceSearch *search);

/* A match holds the pattern's letters in order, in any case; spaces in the pattern are ignored.
 * Runs of letters, starts of words, a name's last part and short names score higher. */
int fuzzy_score(const char *pattern, const char *name);
