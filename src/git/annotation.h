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

G_END_DECLS
