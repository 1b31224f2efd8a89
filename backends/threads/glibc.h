/* glibc's locks. Its inner functions have no symbols, and its outer ones may leave the stack by
 * tail calls, so an object is known by how it is waited on, and by its bytes. */
#pragma once

#include "threads/call.h"

typedef struct {
    Address address;
    uint32_t expected;
    uint32_t now;
    bool is_private;
    bool inherits_priority;
    Address timeout; /* of a `timespec`; or 0 */
    bool is_relative;
    int clock;
} Futex;

/* Leaves the edge as it is where the word is part of none of them. */
void glibc_describe(const BlockedCall *call, const Futex *futex, WaitEdge *edge);
