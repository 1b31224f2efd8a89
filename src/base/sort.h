#pragma once

#include <glib.h>

/* Sorts elements that begin with a uint64_t by that, and keeps equal ones in order. Millions of
 * addresses take a fraction of the time of qsort. */
void sort_by_first_word(GArray *array);
