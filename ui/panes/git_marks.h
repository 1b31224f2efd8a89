/* How git's annotations look in the stacks and the source. */
#pragma once

#include "git/annotator.h"
#include "model/frame.h"
#include "pane.h"

enum {
    AGE_COLUMNS = 4,
    COMMIT_COLUMNS = COMMIT_SHORT_ID_LENGTH,
};

/* NULL while it is being worked out, with --no-git, and where git knows nothing. */
const Annotation *git_marks_lookup(const Ui *ui, Position position, uint32_t function_line,
                                   GitPriority priority);

/* A text that is in the debuggee's memory is not the file of that name, and has no history. */
Position git_marks_position(const LogicalFrame *frame);

Annotation git_marks_of_change(const Change *change);

/* Takes exactly `git_marks_columns`, with a space before each part; `annotation` may be NULL.
 * The parts are the commit where it is wanted, the author where it has a width, and the age. */
void git_marks_add_columns(Row *row, const Annotation *annotation, bool commit, int author_width);
int git_marks_columns(bool commit, int author_width);
/* One column, for --since. */
void git_marks_add_change_mark(Row *row, const Annotation *annotation);
/* Commit, author, age and summary. */
void git_marks_add_summary(Row *row, const Annotation *annotation);
