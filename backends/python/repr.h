/* An object as `repr` shows the built-in types; any other as its class and its attributes. */
#pragma once

#include "python/interpreter.h"

/* Stops with "..." once the text is past `limit` bytes. Gives NULL, or why nothing can be read. */
const char *repr_append(Python *python, GString *text, Address object, size_t limit);
/* With `adds_point`, a whole number ends in ".0". */
void repr_append_real(GString *text, double number, bool adds_point);
