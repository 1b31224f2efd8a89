/* The commit that a work tree stands at. */
#pragma once

/* Its id and summary, for the work tree around the first of these files, and which of them differ
 * from it; NULL without one. The list is NULL-ended. The caller frees the result. */
char *checkout_describe(const char *const *files);
