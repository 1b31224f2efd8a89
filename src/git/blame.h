/* Follows chosen lines back through history to the commits that wrote them, by git's rules.
 * libgit2's own blame is many times slower, and cannot be cancelled. */
#pragma once

#include "base/progress.h"
#include "git/ancestry.h"
#include "git/change_memo.h"
#include "git/version.h"

/* Lines count from 0. */
typedef struct {
    uint32_t asked; /* in the version that the walk began at */
    uint32_t here;
} TracedLine;

typedef struct {
    Repository *repository;
    const Progress *progress;
    Ancestry *limit; /* NULL, or commits at which a line is followed no further */
    /* Once for each line, as soon as it is known. */
    void (*found)(void *payload, Version *origin, TracedLine line);
    void *payload;
    ChangeMemo *memo;  /* optional; it must not go with `limit`, which it would pass */
    uint64_t *commits; /* with that: grows by those that were passed */
} Blame;

/* False on failure, and without an error once cancelled. The lines must exist. */
bool blame_lines(const Blame *blame, Version *start, const uint32_t *lines, size_t count,
                 GError **error);
