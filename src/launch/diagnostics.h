/* Finds the errors and their places in what gcc, clang, rustc and CMake print. */
#pragma once

#include "launch/tool.h"

typedef struct {
    Arena *arena;
    const char *folder;      /* where the tool runs */
    bool is_in_error;        /* rustc gives the place on a later line */
    const char *first_error; /* NULL until there is one */
} Diagnostics;

/* The result borrows the text. */
BuildLine diagnostics_read(Diagnostics *diagnostics, const char *text);
