/* The lines that were entered at each kind of prompt, kept from one run to the next. */
#pragma once

#include <glib.h>

typedef GHashTable History; /* a prompt's name -> its lines */

History *history_new(void);

/* Oldest first. */
GPtrArray *history_lines(History *history, const char *name);
/* Also adds it to a file under the XDG state folder, if it can. */
void history_add(History *history, const char *name, const char *line);
