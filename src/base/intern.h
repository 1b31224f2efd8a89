/* Strings that live for ever, each once, so that equal ones have one address. Safe on any thread.
 * GLib's own table leaks as it grows, and has a lock that ThreadSanitizer cannot see. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* NULL stays NULL. */
const char *intern(const char *text);
/* The same, and frees the text. */
const char *intern_taken(char *text);

G_END_DECLS
