/* Breaks a message into lines. */
#pragma once

#include <glib.h>

/* Appends new printable strings of at most `width` columns, broken at spaces where it can. */
void wrap_text(GPtrArray *lines, const char *text, int width);
