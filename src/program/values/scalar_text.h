/* Numbers, characters and enumerators as text. */
#pragma once

#include "program/values/access.h"

/* Gives NULL, or why it cannot be read. A float has the fewest digits that read back as itself. */
const char *scalar_append(const ValueReader *reader, GString *text, Value value);
/* Whatever is not printable UTF-8 is escaped. */
void scalar_append_quoted(GString *text, const char *bytes, size_t length, char quote);
void scalar_append_integer(GString *text, Wide bits, bool is_signed, unsigned base);
