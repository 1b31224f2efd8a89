/* The commit that last changed a line: its message, and its diff of that file. */
#pragma once

#include "git/annotation.h"

G_BEGIN_DECLS

/* A line as it stood in a commit. */
typedef struct {
    const char *file;   /* today's file, which chooses the repository */
    const char *commit; /* NULL for the file on disk */
    const char *path;   /* the file's name in that commit's tree */
    uint32_t line;
} ChangeRef;

typedef enum {
    DIFF_HUNK_HEADER,
    DIFF_CONTEXT,
    DIFF_ADDED,
    DIFF_REMOVED,
} DiffLineKind;

typedef struct {
    DiffLineKind kind;
    uint32_t old_line; /* 0 where it has none */
    uint32_t new_line;
    const char *text; /* without its ending */
} DiffLine;

typedef struct {
    const char *problem;  /* why there is nothing to show, else NULL */
    const Commit *commit; /* NULL for a change that is not committed */
    const char *message;
    const char *path;
    const char *old_path; /* where the commit renamed the file, else NULL */
    const DiffLine *lines;
    uint32_t line_count;
    uint32_t focus;          /* the index in `lines` of the line that was asked about */
    const ChangeRef *before; /* that place just before this change; NULL where the file began */
} Change;

G_END_DECLS
