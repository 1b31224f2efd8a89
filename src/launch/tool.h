/* Runs a build tool, and passes on what it prints. */
#pragma once

#include "base/progress.h"
#include "launch/diagnostics.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_WORDS ((const char *const[]){NULL})

typedef struct {
    Arena *arena; /* for all that is found out */
    Progress *progress;
    char **environment;
    void (*print)(void *payload, const BuildLine *line);
    void *payload;
} Build;

typedef struct {
    const char *const *words;
    const char *folder; /* NULL for ltui's own */
    char **environment; /* NULL for the build's */
    GString *output;    /* gets its standard output; with NULL that is printed too */
    GString *errors;    /* gets a copy of what is printed; may be NULL */
} Tool;

/* Fails, with its first error, unless it ends with 0. Cancelling kills it. */
bool tool_run(const Build *build, const Tool *tool, GError **error);

/* Joins NULL-ended lists into one in the arena. */
char **words_joined(Arena *arena, const char *const *first, const char *const *second);
/* What follows that option, as the next word or after "="; or NULL. Options end at "--". */
const char *words_value(const char *const *words, const char *option);
