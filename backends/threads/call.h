/* A system call that the stop has cut short. */
#pragma once

#include "decode/decoder.h"

typedef struct {
    StopContext *context;
    Program *program;
    Arena *arena;
    ThreadId thread;
    const char *name; /* as in the architecture's table */
    struct ThreadIds *ids;
} BlockedCall;

/* False where the thread is in none that ltui knows. */
bool call_find(BlockedCall *call);
/* The first is 0. */
uint64_t call_argument(const BlockedCall *call, int number);
/* 0 where it cannot be read. */
uint32_t call_read_int(const BlockedCall *call, Address address);

/* Of a `timespec`. */
double call_read_seconds(const BlockedCall *call, Address address);
/* For a timeout that counts from the call's start, which the kernel keeps to itself. */
void call_set_timeout(const BlockedCall *call, Wait *wait, double seconds);
