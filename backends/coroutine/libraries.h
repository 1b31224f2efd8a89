/* The little that ltui knows of particular coroutine libraries, as data. */
#pragma once

#include <stdbool.h>

/* Whether a function, a coroutine or not, is a library's plumbing. The name has its namespaces,
 * and neither return type nor parameters. NULL is not machinery. */
bool library_is_machinery(const char *function);
