/* Finds the errors and their places in what gcc, clang, rustc and CMake print. */
#pragma once

#include "base/arena.h"
#include "model/frame.h"

typedef struct {
    const char *text;
    Position position; /* of the diagnostic that it begins or locates */
    bool is_error;
} BuildLine;

typedef struct {
    Arena *arena;
    const char *folder;      /* where the tool runs */
    bool is_in_error;        /* rustc gives the place on a later line */
    const char *first_error; /* NULL until there is one */
} Diagnostics;

/* The result borrows the text. */
BuildLine diagnostics_read(Diagnostics *diagnostics, const char *text);
