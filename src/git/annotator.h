/* Git history, worked out on a thread of its own. One other thread makes all of these calls.
 *
 * A lookup never blocks: it gives the cached answer, or queues the work and gives NULL. Poll
 * annotator_fd(), call annotator_collect(), and look again. Answers stay valid until the next
 * annotator_collect() or annotator_wait(), so look them up at each draw and keep none. */
#pragma once

#include "git/annotation.h"

G_BEGIN_DECLS

typedef struct Annotator Annotator;

typedef enum {
    GIT_PRIORITY_BACKGROUND,
    GIT_PRIORITY_VISIBLE,
    GIT_PRIORITY_SELECTED,
} GitPriority;

/* `since` is --since's revision, or NULL. It is resolved in each repository; where that fails,
 * there is a warning, and the annotations are not `compared`. */
Annotator *annotator_new(const char *since);
/* Cancels the work. A thread that does not end within 50 ms is left behind, and the process will
 * then skip its libraries' exit handlers. */
void annotator_free(Annotator *annotator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annotator, annotator_free)

/* `function_line` is where the function is declared in that file, or 0. A NULL file or line 0
 * gives ANNOTATION_NONE at once. */
const Annotation *annotator_line(Annotator *annotator, const char *file, uint32_t line,
                                 uint32_t function_line, GitPriority priority);
const FileBlame *annotator_file(Annotator *annotator, const char *file, GitPriority priority);
/* The change that made a line: begin with only `file` and `line` set, go on with `before`. */
const Change *annotator_change(Annotator *annotator, const ChangeRef *ref);

/* Call after each draw. Starts what was looked up since the last call, and cancels the unfinished
 * work that was not. */
void annotator_dispatch(Annotator *annotator);
/* Readable while results wait. */
int annotator_fd(const Annotator *annotator);
/* Takes the results in; true if there were any, so that a draw is due. */
bool annotator_collect(Annotator *annotator);
/* For reports: dispatches, then blocks until every lookup so far has its answer. Gives up, with
 * false, once `cancel_fd` is readable; that may be -1. */
bool annotator_wait(Annotator *annotator, int cancel_fd);

/* Call at each new stop, and after the editor. Answers about a file or HEAD that has changed are
 * dropped, in the background. */
void annotator_revalidate(Annotator *annotator);

/* The next reason why history is missing, such as a refused owner or an unknown revision; each is
 * given once. The caller frees it. NULL where there is none. */
char *annotator_take_warning(Annotator *annotator);

G_END_DECLS
