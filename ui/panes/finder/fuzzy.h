/* How well a few typed letters match a name. */
#pragma once

#include <limits.h>

enum {
    FUZZY_NO_MATCH = INT_MIN,
};

/* A match holds the pattern's letters in order, in any case; spaces in the pattern are ignored.
 * Runs of letters, starts of words, a name's last part and short names score higher. */
int fuzzy_score(const char *pattern, const char *name);
