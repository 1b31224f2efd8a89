/* A message in the debuggee's memory. */
#pragma once

#include "program/program.h"

#define TEXT_ENDS_AT_NUL SIZE_MAX

/* As one line; a long one ends in "...". NULL where it cannot be read. */
char *text_read(Program *program, Address address, size_t length);
