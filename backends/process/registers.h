/* The registers of a thread of x86-64, as ptrace gives them and a core holds them. */
#pragma once

#include "model/frame.h"

enum {
    GENERAL_WORDS = 27,
    FLOAT_BYTES = 512,
};

typedef struct {
    ThreadId id;
    const char *name;
    uint64_t general[GENERAL_WORDS];
    uint8_t floats[FLOAT_BYTES];
    bool has_floats;
    bool is_asleep; /* it could not be stopped, so only its pc and stack pointer are known */
} ThreadState;

/* NULL for a name that is no general register's. */
uint64_t *thread_general_register(ThreadState *thread, const char *name);
/* Its first `size` bytes. */
bool thread_read_register(ThreadState *thread, const char *name, void *buffer, size_t size);
