/* "Did you mean": the likely word behind a misspelt one. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The closest of the NULL-ended `words`, ignoring case; NULL where none is close. */
const char *spelling_closest(const char *word, const char *const *words);
/* "; did you mean 'WORD'?", or an empty string, to end a message with. */
char *spelling_hint(const char *word, const char *const *words);

G_END_DECLS
