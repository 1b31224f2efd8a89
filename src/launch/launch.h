/* A program as a build tool would run it. */
#pragma once

#include <stdbool.h>

typedef struct Launch {
    const char *name;    /* by which the user chooses among several */
    const char *program; /* NULL where it must be chosen before it is built */
    char **arguments;
    const char *folder;  /* NULL for ltui's own */
    char **environment;  /* NULL for ltui's own */
    const char *project; /* the folder whose saved breakpoints it has */
    bool is_test;
    const char *function;  /* a Rust test's */
    const char *case_name; /* which a C++ test's function has in its symbol; or NULL */
} Launch;
