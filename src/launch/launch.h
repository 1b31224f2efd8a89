/* A program as a build tool would run it. */
#pragma once

#include "model/breakpoint.h"

typedef struct Launch {
    const char *name;    /* by which the user chooses among several */
    const char *program; /* NULL where it must be chosen before it is built */
    char **arguments;
    const char *folder;  /* NULL for ltui's own */
    char **environment;  /* NULL for ltui's own */
    const char *project; /* the folder whose saved breakpoints it has */
    bool is_test;
    BreakpointSpec start; /* the test's first line; no subject where that is not known */
} Launch;
