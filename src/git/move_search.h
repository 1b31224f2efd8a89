/* Searches the files that a commit changed for a line that it added. Lines count from 0. */
#pragma once

#include "base/progress.h"
#include "git/hunks.h"
#include "git/version.h"

/* An old line that the new one may be. */
typedef struct {
    Version *version; /* NULL where there is none */
    uint32_t line;
    size_t score;
    bool convincing; /* enough text came with it, and no other place is as good */
    bool identical;  /* in its indentation too */
} Sighting;

typedef struct {
    Sighting moved;   /* the same text, which the commit removed */
    Sighting similar; /* like text, which the commit removed */
    Sighting copied;  /* the same text, which stayed */
    bool complete;    /* whether every file was searched */
} Sightings;

void sightings_clear(Sightings *sightings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sightings, sightings_clear)

typedef struct {
    Repository *repository;
    const Progress *progress;
    Version *version;
    Version *parent;     /* the same file before the commit, or NULL */
    const GArray *lines; /* of Text: all of `version` */
    uint32_t line;
    Hunk added; /* its new side is the run of lines that came with the line */
} MoveQuery;

/* Of the work tree, only `parent` is searched. */
Sightings move_search(const MoveQuery *query);
