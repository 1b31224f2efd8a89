#include "base/spelling.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_WORD = 64,
};

static bool same_letter(char a, char b) {
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Insertions, deletions, replacements and swaps of neighbours count one each. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1])) {
                best = MIN(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *spelling_closest(const char *word, const char *const *words) {
    size_t length = strnlen(word, LONGEST_WORD);
    size_t closest_distance = 2 + length / 4;
    const char *closest = NULL;
    for (; *words; words++) {
        size_t distance = edit_distance(word, length, *words, strnlen(*words, LONGEST_WORD));
        if (distance < closest_distance) {
            closest_distance = distance;
            closest = *words;
        }
    }
    return closest;
}

char *spelling_hint(const char *word, const char *const *words) {
    const char *closest = spelling_closest(word, words);
    return closest ? g_strdup_printf("; did you mean '%s'?", closest) : g_strdup("");
}
