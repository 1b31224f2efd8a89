/* The lines that differ between two texts, found as `git blame` finds them. Lines count from 0. */
#pragma once

#include "git/libgit2.h"

typedef struct {
    uint32_t old_start;
    uint32_t old_count;
    uint32_t new_start;
    uint32_t new_count;
} Hunk;

/* How both blame and the commit pane compare texts. */
git_diff_options diff_options_with_context(uint32_t lines);

/* A new array of Hunk, in order; NULL on failure. */
GArray *hunks_between(Text old_text, Text new_text, GError **error);
/* The same, as with `git blame -w`. */
GArray *hunks_ignoring_space(Text old_text, Text new_text, GError **error);

/* The hunk that wrote that line of the new text; else NULL, and `*line` is its old number. */
const Hunk *hunks_trace(const GArray *hunks, uint32_t *line);
