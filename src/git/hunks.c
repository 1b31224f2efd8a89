#include "git/hunks.h"

#include <string.h>

enum {
    TAIL_BLOCK = 1024,
};

git_diff_options diff_options_with_context(uint32_t lines) {
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    options.context_lines = lines;
    return options;
}

/* git leaves a common tail out of the comparison, in whole blocks. That decides which of two equal
 * lines counts as the new one, so the very same bytes must be left out here. */
static size_t common_tail(Text a, Text b) {
    size_t tail = 0;
    while (tail + TAIL_BLOCK <= MIN(a.length, b.length) &&
           memcmp(a.bytes + a.length - tail - TAIL_BLOCK, b.bytes + b.length - tail - TAIL_BLOCK,
                  TAIL_BLOCK) == 0) {
        tail += TAIL_BLOCK;
    }
    const char *newline = tail ? memchr(a.bytes + a.length - tail, '\n', tail) : NULL;
    return newline ? (size_t)(a.bytes + a.length - newline) - 1 : 0;
}

static int add_hunk(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *found,
                    void *hunks) {
    /* An empty side names the line before it. */
    Hunk hunk = {
        .old_start = (uint32_t)(found->old_start - (found->old_lines > 0)),
        .old_count = (uint32_t)found->old_lines,
        .new_start = (uint32_t)(found->new_start - (found->new_lines > 0)),
        .new_count = (uint32_t)found->new_lines,
    };
    g_array_append_val(hunks, hunk);
    return 0;
}

static GArray *compare(Text old_text, Text new_text, uint32_t flags, GError **error) {
    size_t tail = common_tail(old_text, new_text);
    git_diff_options options = diff_options_with_context(0);
    options.flags |= flags;
    g_autoptr(GArray) hunks = g_array_new(false, false, sizeof(Hunk));
    int status =
        git_diff_buffers(old_text.bytes, old_text.length - tail, NULL, new_text.bytes,
                         new_text.length - tail, NULL, &options, NULL, NULL, add_hunk, NULL, hunks);
    return libgit2_check(status, error) ? g_steal_pointer(&hunks) : NULL;
}

GArray *hunks_between(Text old_text, Text new_text, GError **error) {
    return compare(old_text, new_text, 0, error);
}

GArray *hunks_ignoring_space(Text old_text, Text new_text, GError **error) {
    return compare(old_text, new_text, GIT_DIFF_IGNORE_WHITESPACE, error);
}

const Hunk *hunks_trace(const GArray *hunks, uint32_t *line) {
    guint low = 0;
    guint high = hunks->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(hunks, Hunk, middle).new_start <= *line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == 0) {
        return NULL;
    }
    const Hunk *hunk = &g_array_index(hunks, Hunk, low - 1);
    uint32_t new_end = hunk->new_start + hunk->new_count;
    if (*line < new_end) {
        return hunk;
    }
    *line = *line - new_end + hunk->old_start + hunk->old_count;
    return NULL;
}
