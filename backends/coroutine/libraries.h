/* The little that ltui knows of particular coroutine libraries, as data. */
#pragma once

#include <stdbool.h>

/* The operation that a library's innermost frame has begun, such as "async_read", by that frame's
 * name. Interned; NULL for any other function. */
const char *library_operation(const char *function);

/* A member of a promise whose declared type would mislead the generic rule. */
typedef struct {
    const char *owner; /* a glob of the type that declares it */
    const char *member;
    const char *points_to; /* the type of its real target; NULL if it leads to no awaiter */
} MemberException;

const MemberException *library_member_exception(const char *owner, const char *member);

typedef enum {
    /* The frame holds the promise at the bottom of the awaiter's chain. */
    CARRIES_CHAIN,
    /* It points to state that the branches share, which holds that promise. */
    CARRIES_SHARED_CHAIN,
} CarrierKind;

/* A library's coroutine that has its way back in a completion handler, not in its promise. */
typedef struct {
    const char *symbol; /* a glob of its mangled name, which tells the handler's type too */
    CarrierKind kind;
    const char *variable; /* that holds the handler, where the build keeps names */
    const char *top;      /* the member of the chain's bottom promise that names its top one */
} Carrier;

const Carrier *library_carrier(const char *symbol);
/* Whether a helper's mangled name shows that its completion handler does nothing. */
bool library_is_detached(const char *symbol);
/* Whether it ends by calling a handler that the program gave it. */
bool library_calls_back(const char *symbol);

/* Whether a function is `sync_wait` or its like, by its name, which may be NULL. */
bool library_is_blocking_wait(const char *function);
