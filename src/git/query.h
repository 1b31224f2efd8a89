/* A question for the git thread, which has it from when it takes it until it posts it back. */
#pragma once

#include "base/arena.h"
#include "git/change.h"

typedef enum {
    QUERY_LINE,
    QUERY_FILE,
    QUERY_CHANGE,
} QueryKind;

/* What is asked. Strings are interned, and it never changes. */
typedef struct {
    QueryKind kind;
    ChangeRef place;
    uint32_t function_line;
} Question;

typedef struct {
    Question question;

    bool answered; /* false where the work was cancelled */
    Arena *arena;  /* for a file's or a change's answer */
    union {
        Annotation line;
        FileBlame file;
        Change change;
    };
} Query;
