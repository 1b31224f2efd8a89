/* The types that each standard library's file can read. Each table ends with a NULL name. */
#pragma once

#include "program/values/contents.h"

/* By their names in namespace std. */
extern const LibraryType LIBSTDCXX_TYPES[];
extern const LibraryType LIBCXX_TYPES[];
/* By the start of their qualified names. */
extern const LibraryType RUST_STD_TYPES[];
