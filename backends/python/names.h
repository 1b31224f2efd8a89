/* The variable or the path by which the programmer knows an object. */
#pragma once

#include "python/frames.h"

/* Such as "self.locks[2]", from the first few of these frames that are shown; or NULL. */
const char *names_find(Python *python, const GArray *frames /* PythonFrame, innermost first */,
                       Address object);
