/* Names of functions and types for a narrow column. */
#pragma once

/* The most of the name that fits: it loses its template arguments, then its outer scopes, then
 * the end of its class. The last part is never cut here, so the result may still be too wide. */
char *short_name(const char *name, int columns);
/* The columns that its last two parts, `Class::method`, take. */
int short_name_least(const char *name);
/* Its outermost namespace, or the first two for Boost; NULL for a name that has none. */
char *short_name_library(const char *name);
