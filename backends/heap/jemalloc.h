/* What jemalloc 5.3 has handed out. Its symbols are stripped, so its records are found by their
 * shape, and believed only where they add up. */
#pragma once

#include "heap/blocks.h"

typedef struct Jemalloc Jemalloc;

/* NULL where no such records are found. It reads all writable memory. */
Jemalloc *jemalloc_read(StopContext *context);
void jemalloc_free(Jemalloc *heap);

Block jemalloc_block_at(const Jemalloc *heap, Address address);
