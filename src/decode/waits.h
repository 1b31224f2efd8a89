/* The edges that decoders add to the graph of waits: who waits for an object, and who holds one.
 * The two meet by a key, which is any address that both sides can tell. */
#pragma once

#include "model/wait.h"
#include "program/dwarf/type.h"

#define WAIT_BIT(kind) (1U << (kind))

typedef enum {
    HELD_SOMEHOW, /* an object does not tell how */
    HELD_BY_NOBODY,
    HELD_ALONE,
    HELD_SHARED,
    HELD_IN_PART, /* a permit or a channel's end: any one holder can end a wait */
} HoldingMode;

typedef struct {
    Address key;
    WaitKind kind;
    HoldingMode mode;
    bool inferred; /* it may have been let go */
} Holding;

typedef struct {
    Wait wait;        /* the graph adds the holders, and a name where there is none */
    Address key;      /* 0 where nobody is looked for */
    const Type *type; /* of the object, where known */
    Address futex;    /* the word that a thread sleeps on, or 0 */

    /* What the object itself records. */
    ThreadId owner;
    Address owning_fiber;
    HoldingMode held;
    uint64_t holder_total; /* of those that hold it in part; 0 where unknown */
    bool has_lost_owner;   /* the wait's note says who that was */

    bool is_shared; /* it waits to read */
} WaitEdge;
