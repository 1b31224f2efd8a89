/* Whose code a frame runs, which decides whether it is folded. */
#pragma once

#include "python/interpreter.h"

/* A stack shows its frames of the first of these that it has, and folds the rest. */
typedef enum {
    ORIGIN_OWN,
    ORIGIN_PACKAGE,
    ORIGIN_STANDARD,
} Origin;

/* `module` is set to the path within the standard library, for a file of that. */
Origin origin_of_file(Python *python, const char *file, const char **module);
/* Whether a native frame is the interpreter's, or that of an extension that was installed. */
bool origin_is_machinery(Python *python, const NativeFrame *frame);
