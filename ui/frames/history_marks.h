/* How git's annotations look in the stacks and the source. */
#pragma once

#include "draw/row.h"
#include "git/annotator.h"
#include "pane.h"

enum {
    AGE_COLUMNS = 4,
    COMMIT_COLUMNS = COMMIT_SHORT_ID_LENGTH,
};

/* NULL while it is being worked out, with --no-git, and where git knows nothing. */
const Annotation *history_of(const Ui *ui, Position position, uint32_t function_line,
                             GitPriority priority);

/* A text that is in the debuggee's memory is not the file of that name, and has no history. */
Position history_position(const LogicalFrame *frame);

/* Takes exactly `history_columns`, with a space before each part; `annotation` may be NULL.
 * The parts are the commit where it is wanted, the author where it has a width, and the age. */
void history_add_columns(Row *row, const Annotation *annotation, bool commit, int author_width);
int history_columns(bool commit, int author_width);
/* One column, for --since. */
void history_add_change_mark(Row *row, const Annotation *annotation);
/* Commit, author, age and summary. */
void history_add_sentence(Row *row, const Annotation *annotation);
