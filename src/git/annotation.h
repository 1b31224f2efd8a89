/* What git knows of a line. All text is the repository's own: make it printable to show it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

enum {
    COMMIT_SHORT_ID_LENGTH = 7,
};

typedef struct {
    const char *id;     /* in full */
    const char *author; /* after .mailmap */
    const char *email;
    int64_t time; /* the author's, in Unix seconds */
    const char *summary;
    bool boundary; /* a shallow clone ends here, so read "at or before" */
} Commit;

typedef enum {
    ANNOTATION_NONE, /* outside a repository, untracked, or past the file's end: show nothing */
    ANNOTATION_COMMITTED,
    ANNOTATION_UNCOMMITTED,
} AnnotationKind;

typedef struct {
    AnnotationKind kind;
    const Commit *commit; /* with ANNOTATION_COMMITTED */
    bool compared;        /* with --since, which gives the next two */
    bool line_changed;
    bool function_changed; /* true whenever the line did */
} Annotation;

/* A whole file: `lines[0]` is line 1. Empty where git knows nothing of it. */
typedef struct {
    const Annotation *lines;
    uint32_t line_count;
} FileBlame;

/* Whether `a` changed later than `b`. Uncommitted is the latest; NULL and none are the earliest. */
bool annotation_is_newer(const Annotation *a, const Annotation *b);

typedef struct {
    char text[8];
} Age;

/* "now", "5m", "2h", "3d", "3w", "3mo", "1y": at most 4 columns. */
Age age_between(int64_t then, int64_t now);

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
    uint32_t new_line; /* 0 where it has none */
    const char *text;  /* without its ending */
} DiffLine;

/* What a commit did to a line. */
typedef enum {
    LINE_ADDED,    /* no earlier version of it was found */
    LINE_UNTRACED, /* the same, but not all of the commit could be searched */
    LINE_FIRST,    /* the commit has no parent, or a shallow clone lacks it */
    LINE_EDITED,
    LINE_MOVED,
    LINE_COPIED,
} LineEvent;

/* The commit that last changed a line: its message, and its diff of that file. */
typedef struct {
    const char *problem;  /* why there is nothing to show, else NULL */
    const Commit *commit; /* NULL for a change that is not committed */
    const char *message;
    const char *path;
    const char *old_path; /* where the commit renamed the file, else NULL */
    const DiffLine *lines;
    uint32_t line_count;
    uint32_t focus; /* the index in `lines` of the line that was asked about */
    LineEvent event;
    bool guessed; /* the event, and so `before` */
    /* The line just before this change. Where it had no earlier version, a line near its place in
     * the file, or NULL. */
    const ChangeRef *before;
} Change;

/* Whether `before` is the same line. */
bool change_continues(const Change *change);
/* "edited", "probably moved". */
const char *change_event_name(const Change *change);
/* The same, and from where: "moved from src/old.c:12". The caller frees it. */
char *change_event_text(const Change *change);
/* A sentence on why a change does not continue. */
const char *change_end_text(const Change *change);

G_END_DECLS
