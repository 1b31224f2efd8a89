/* A line known by its text, so that it can be found again after edits. */
#pragma once

#include "source/source.h"

/* Without the blanks around it; NULL for a blank line, and where there is none. */
char *line_text_at(const Source *source, uint32_t line);
/* The line nearest to `line` that has that text; 0 where none is near. */
uint32_t line_text_find(const Source *source, uint32_t line, const char *text);
