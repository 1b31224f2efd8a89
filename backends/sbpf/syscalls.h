/* Solana's system calls. The VM knows each only by a hash of its name. */
#pragma once

#include "model/frame.h"

enum {
    SYSCALL_OUTPUT_LIMIT = 2,
};

typedef enum {
    MEMORY_NONE,
    MEMORY_COPY,
    MEMORY_MOVE,
    MEMORY_SET,
    MEMORY_COMPARE,
} MemoryCall;

typedef struct {
    Address start;
    uint64_t size;
} Span;

/* MurmurHash3, as the VM applies it to names and to function numbers. */
uint32_t syscall_hash(const void *bytes, size_t size);
/* NULL for one that Solana's runtime is not known to have. */
const char *syscall_name(uint32_t hash);
MemoryCall syscall_memory_call(const char *name);
/* The memory that it can write when called with these registers. False where that is not known. */
bool syscall_outputs(const char *name, const uint64_t *registers, Span spans[SYSCALL_OUTPUT_LIMIT]);
