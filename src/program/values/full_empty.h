/* qthreads keeps a word's full/empty bit apart from it, in tables that have no debug info. */
#pragma once

#include "program/program.h"

typedef enum {
    FULLNESS_UNKNOWN,
    FULL,
    EMPTY,
} Fullness;

Fullness full_empty_state(Program *program, Address word);
