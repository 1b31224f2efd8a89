/* The lines that were entered at each kind of prompt, kept from one run to the next. */
#pragma once

#include <glib.h>

typedef struct History History;

History *history_new(void);
void history_free(History *history);

/* Oldest first. */
const GPtrArray *history_lines(History *history, const char *name);
/* Also adds it to a file under the XDG state folder, if it can. */
void history_add(History *history, const char *name, const char *line);
