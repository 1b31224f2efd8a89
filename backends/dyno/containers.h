/* The containers that Dyno keeps its tables in, of libstdc++, libc++ and LLVM. */
#pragma once

#include "program/values/access.h"

/* Appends the elements of a std::unordered_set, or the pairs of a std::unordered_map. Returns NULL,
 * or why the rest cannot be read. */
const char *hash_table_elements(const ValueReader *reader, Value table, uint32_t limit,
                                GArray *elements /* Value */);
/* The buckets of an llvm::DenseMap, the unused ones included. */
Contents dense_map_buckets(const ValueReader *reader, Value map);
Value dense_map_bucket(const Contents *buckets, uint64_t index);
