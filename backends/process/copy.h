/* Parts of a process's memory, as they were at one moment. */
#pragma once

#include "model/frame.h"

typedef struct {
    Address start;
    Address end;
} Span;

typedef struct Copy Copy;

/* Its first `size` bytes are made ready now, so that the process need not wait for the kernel to
 * clear them. */
Copy *copy_new(uint64_t size);
void copy_free(Copy *copy);
/* Once. The spans may overlap and be in any order. False where there is no memory for them. */
bool copy_take(Copy *copy, int process, GArray *spans /* Span */);

/* False where that address was not asked for. Else `count` says how much could be read; it may be
 * less than there is. */
bool copy_read(Copy *copy, Address address, void *buffer, size_t size, size_t *count);
/* The first address from `start` on that was asked for, or that was not; else `end`. */
Address copy_next(const Copy *copy, Address start, Address end, bool is_copied);

/* From the process as it is now. Gives how many bytes could be read from the start. */
size_t read_process(int process, Address address, void *buffer, size_t size);
/* The most that ltui can copy, so that the process does not run short of memory. */
uint64_t copy_size_limit(void);
