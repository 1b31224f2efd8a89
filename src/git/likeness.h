/* Guesses which old line a changed line came from, by the pairs of letters that they share.
 * The measure and its thresholds are those that `git blame --ignore-rev` uses. */
#pragma once

#include "base/progress.h"
#include "git/hunks.h"

typedef struct Likeness Likeness;

/* Once `progress` is cancelled, the answers are incomplete. */
Likeness *likeness_new(Text old_text, Text new_text, const GArray *hunks, const Progress *progress);
void likeness_free(Likeness *likeness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Likeness, likeness_free)

/* Turns a line inside a hunk into the old one; false where none resembles it. */
bool likeness_trace(const Likeness *likeness, uint32_t *line);
