/* Guesses which old line a changed line came from, by the pairs of letters that they share.
 * The measure and its thresholds are those that `git blame --ignore-rev` uses. */
#pragma once

#include "base/progress.h"
#include "git/hunks.h"

typedef struct LineMatches LineMatches;

/* Once `progress` is cancelled, the answers are incomplete. */
LineMatches *line_matches_new(Text old_text, Text new_text, const GArray *hunks,
                              const Progress *progress);
void line_matches_free(LineMatches *matches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineMatches, line_matches_free)

/* Turns a line inside a hunk into the old one; false where none resembles it. */
bool line_matches_trace(const LineMatches *matches, uint32_t *line);
