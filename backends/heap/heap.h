/* Asks the allocator that has taken the place of glibc's, without calling it. */
#pragma once

#include "heap/blocks.h"

typedef struct Heap Heap;

Heap *heap_open(StopContext *context);
void heap_free(Heap *heap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Heap, heap_free)

/* The block around an object of that size, where the allocator keeps a record that can be read. */
Block heap_block_at(const Heap *heap, Address address, uint64_t size);
/* Whether it overwrites the first word of such a block, as it frees that. */
bool heap_marks_freed(const Heap *heap, uint64_t size);
/* Whether the program has a global operator new that is not the allocator's. */
bool heap_new_is_replaced(const Heap *heap);
