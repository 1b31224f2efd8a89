/* Text from a debuggee, a file, a commit or a stub must stay text wherever it is shown. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* One line of valid UTF-8: control characters are spelt out (`\x1b`), invalid bytes are U+FFFD. */
char *printable_line(const char *text);
/* The same, but newlines and tabs are kept. */
char *printable_lines(const char *text);

G_END_DECLS
