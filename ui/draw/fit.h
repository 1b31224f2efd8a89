/* Fits text into a width: a name is shortened, and a message wrapped. */
#pragma once

#include <glib.h>

/* The most of the name that fits: it loses its template arguments, then its outer scopes, then
 * the end of its class. The last part is never cut here, so the result may still be too wide. */
char *short_name(const char *name, int columns);
/* The columns that its last two parts, `Class::method`, take. */
int short_name_least(const char *name);
/* Its outermost namespace, or the first two for Boost; NULL for a name that has none. */
char *short_name_library(const char *name);

/* Appends new printable strings of at most `width` columns, broken at spaces where it can. */
void wrap_text(GPtrArray *lines, const char *text, int width);
