/* A coroutine's parameters and variables, each with its member of the frame. */
#pragma once

#include "coroutine/functions/declarations.h"

/* In order of their place in the source. */
const Local *locals_of(const Coroutine *coroutine, uint32_t *count);
/* False for optimised clang, whose members have invented names and types. */
bool frame_keeps_names(const Coroutine *coroutine);
