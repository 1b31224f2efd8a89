/* The VM knows a system call only by a hash of its name. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* MurmurHash3, as the VM applies it to names and to function numbers. */
uint32_t syscall_hash(const void *bytes, size_t size);
/* NULL for one that Solana's runtime is not known to have. */
const char *syscall_name(uint32_t hash);
