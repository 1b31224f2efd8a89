/* The commits of a line, latest first: each change, then the one that it leads to. */
#pragma once

#include "git/annotator.h"

G_BEGIN_DECLS

enum {
    LINE_HISTORY_LIMIT = 200,
};

/* Valid as long as the annotator's answers are. */
typedef struct {
    const Change *changes[LINE_HISTORY_LIMIT];
    size_t count;
    bool cut_short;  /* by a problem, or by the limit */
    const char *end; /* a sentence on why there are no more; NULL while the next is being read */
} LineHistory;

/* What is known so far. As with any lookup, the next change is queued. */
LineHistory line_history_lookup(Annotator *annotator, const ChangeRef *start);

/* Printable text with a line for each commit, and a last one if the list is cut short. It has no
 * final newline, and the caller frees it. Blocks, on any thread, and fails once `cancel_fd` is
 * readable; that may be -1. */
char *line_history_text(const char *file, uint32_t line, int cancel_fd, GError **error);

G_END_DECLS
