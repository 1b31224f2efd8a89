/* The members of awaiters and promises that the compiler calls on the programmer's behalf. */
#pragma once

typedef enum {
    PROTOCOL_NONE,
    PROTOCOL_PREPARE, /* `await_transform`, `yield_value`, `operator co_await`, `await_ready` */
    PROTOCOL_SUSPEND,
    PROTOCOL_RESUME,
    PROTOCOL_PROMISE, /* the other members that the compiler calls */
} Protocol;

/* Which of the compiler's own calls a function serves, by its name, mangled or not, or NULL. */
Protocol protocol_of(const char *function);
