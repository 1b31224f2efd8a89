/* The commit that a work tree stands at. */
#pragma once

/* Its id and summary, for the work tree around that file; NULL without one. The caller frees it. */
char *checkout_describe(const char *file);
