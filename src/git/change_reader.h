/* Reads the change that wrote a line. */
#pragma once

#include "base/progress.h"
#include "git/annotation.h"
#include "git/version.h"

typedef struct {
    Repository *repository;
    const Progress *progress;
    Arena *arena;
    const char *file; /* for `before` */
} ChangeReader;

/* False on failure, and without an error once cancelled. `line` counts from 1. */
bool change_read(const ChangeReader *reader, Version *start, uint32_t line, Change *change,
                 GError **error);
