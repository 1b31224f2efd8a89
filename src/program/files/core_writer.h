/* Writes an ELF core of a process that stands still on this machine, as the kernel would. */
#pragma once

#include "program/program.h"

enum {
    CORE_VECTOR_BYTES = 16,
    /* Where a floating-point register set has its first vector. */
    CORE_X86_VECTORS_AT = 160,
};

/* In the order of the kernel's `user_regs_struct`. */
extern const char *const CORE_X86_REGISTERS[];

/* The first thread is the one that the core opens on. It never overwrites a file, and leaves none
 * where it fails. */
bool core_write(Program *program, const ThreadId *threads, size_t count, const char *path,
                Progress *progress, GError **error);
