/* The types that each standard library's file can read. Each table ends with a NULL name. */
#pragma once

#include "program/values/contents.h"

/* By their names in namespace std. */
extern const LibraryType LIBSTDCXX_TYPES[];
extern const LibraryType LIBCXX_TYPES[];
/* Chapel's are told by their members, which both back ends name alike. */
Contents chapel_contents(const ValueReader *reader, Value value);
/* By the start of their qualified names. */
extern const LibraryType RUST_STD_TYPES[];
