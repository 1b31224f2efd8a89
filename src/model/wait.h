/* What a thread or a task waits for, who can end that, and the cycles that these make. */
#pragma once

#include "model/frame.h"

G_BEGIN_DECLS

typedef enum {
    WAIT_OTHER,
    WAIT_MUTEX,
    WAIT_RWLOCK,
    WAIT_SEMAPHORE,
    WAIT_CONDITION,
    WAIT_BARRIER,
    WAIT_EVENT,
    WAIT_JOIN,
    WAIT_CHANNEL,
    WAIT_SOCKET,
    WAIT_PIPE,
    WAIT_FILE,
    WAIT_POLL,
    WAIT_TIMER,
    WAIT_CHILD,
} WaitKind;

/* All but its number is the kernel's knowledge, and is NULL where that cannot be asked. */
typedef struct {
    int number;
    WaitKind kind;
    const char *path; /* as /proc names it; not of a socket */
    const char *local;
    const char *peer;
    bool is_listening;
} Descriptor;

/* A thread or a task, by its innermost frame that is not folded. */
typedef struct {
    FrameRef frame; /* of a holder: the one that took the lock, where that is known */
    Address task;   /* 0 for a thread */
    const char *function;
    Position position;
} Party;

typedef struct {
    WaitKind kind;
    const char *name;
    Address address;
    const Party *holders;
    uint32_t holder_count;
    const Descriptor *descriptor; /* or NULL */
    const Descriptor *set;        /* the first of those that a poll watches */
    uint32_t set_count;
    uint32_t set_total;
    bool is_timed;
    bool has_due;
    double due_in; /* seconds */
    bool inferred;
    const char *note;
} Wait;

/* One party, or the first of several that wait alike. */
typedef struct {
    Party party;
    uint64_t count;
    const Wait *wait;
    const char *waits_on; /* the operation, for want of that; or NULL */
} Waiter;

typedef struct {
    const Waiter *members; /* each waits for the next, and the last for the first */
    uint32_t member_count;
    const Waiter *behind;
    uint32_t behind_count;
} Deadlock;

typedef struct {
    const Deadlock *deadlocks;
    uint32_t deadlock_count;
    const Waiter *others; /* those of one object stand together */
    uint32_t other_count;
} WaitSummary;

/* As in the JSON report. */
const char *wait_kind_name(WaitKind kind);
/* Equal for two waits that one row can stand for: of one kind, and on no different locks. `wait`
 * may be NULL. */
uint64_t wait_identity(const Wait *wait);

/* The caller frees each of these texts. */
/* "thread 4212", "task 0x5581" or "312 tasks". */
char *party_text(const Party *party, uint64_t count);
/* "fd 7, peer 10.0.0.7:5432" */
char *descriptor_text(const Descriptor *descriptor);
/* "mutex ledger, held by thread 4212, 2.5 s left"; without the note. */
char *wait_text(const Wait *wait);
/* Whether it may not hold for the others of so many that wait alike, as a descriptor does not. */
bool wait_is_example(const Wait *wait, uint64_t count);

G_END_DECLS
