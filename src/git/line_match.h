/* Guesses which old line a changed line came from, by the pairs of letters that they share.
 * LineMatches has the measure and the thresholds that `git blame --ignore-rev` uses. */
#pragma once

#include "base/progress.h"
#include "git/hunks.h"

enum {
    LEAST_WEIGHT = 20,           /* of text that is no coincidence, as in `git blame -M` */
    LEAST_WEIGHT_ELSEWHERE = 40, /* the same between files, as in `git blame -C` */
    LEAST_SIMILARITY = 50,       /* per cent, for one line to pass as an edit of another */
};

typedef struct LineMatches LineMatches;

/* Once `progress` is cancelled, the answers are incomplete. */
LineMatches *line_matches_new(Text old_text, Text new_text, const GArray *hunks,
                              const Progress *progress);
void line_matches_free(LineMatches *matches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineMatches, line_matches_free)

/* Its count of letters and digits. */
size_t line_weight(Text line);
/* The share of their pairs that two lines have in common, in per cent. */
unsigned line_similarity(Text a, Text b);

/* Turns a line inside a hunk into the old one; false where none resembles it. */
bool line_matches_trace(const LineMatches *matches, uint32_t *line);
