/* Decides which old line a commit made a new one from. Lines count from 0. */
#pragma once

#include "base/progress.h"
#include "git/version.h"

/* As in Change. */
typedef struct {
    LineEvent event;
    bool guessed;
    Version *version; /* the caller's; may be NULL */
    uint32_t line;
} LineSource;

/* `version` is the one that blame names for the line, and `parent` its first parent, or NULL.
 * Once `progress` is cancelled, the answer is worthless. */
bool line_source_find(Repository *repository, const Progress *progress, Version *version,
                      uint32_t line, Version *parent, LineSource *source, GError **error);
