/* The signal that has ended a process, in the words that a stop under LLDB has too. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

typedef struct {
    int number;
    bool has_info;
    int code;
    uint64_t subject; /* the address of a fault, or else the sender's process and user ids */
} Signal;

/* Of a `siginfo_t`. */
void signal_read_info(Signal *signal, Cursor info);
const char *signal_describe(const Signal *signal, Arena *arena);
