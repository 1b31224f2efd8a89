/* The walk from objects to the futures in them, and from each future to those that it awaits. */
#pragma once

#include "rust/shapes.h"
#include "rust/tasks/seen.h"
#include "tasks/task_list.h"

enum {
    SEARCH_STEP_LIMIT = 200 * 1000 * 1000,
};

/* A moved value leaves its old bytes behind, and DWARF does not tell of moves. */
typedef enum {
    TRUST_FULL,
    TRUST_VARIABLE, /* within a variable: only a future that has been polled is pinned there */
    TRUST_DOUBTFUL, /* on the heap, through a variable that may have been moved from */
} Trust;

typedef struct {
    const Shape *shape;
    Address address;
    const ValueCopy *copy; /* for a variable in registers; `address` is then an offset */
    TaskFrameId awaiter;
    Trust trust;
    bool is_spawned; /* part of a task that Tokio says is on no thread */
    bool is_boxed;   /* in memory of its own, rather than within its awaiter */
    bool is_static;
    TaskFrameId owner; /* in whose variable it lies, plus one */
    /* Who else waits for it, where nothing but wrappers lies in between. */
    Address header;
    ThreadId blocked;
    bool is_parked; /* its runtime has not been told to poll it */
} Visit;

typedef struct {
    Rust *rust;
    ValueReader reader; /* with an arena that ends with the search */
    TaskList *task_list;

    SeenSet *seen;
    GHashTable *task_layouts;
    GHashTable *sites;      /* by a state's Part, or by a type's name; each id plus one */
    GArray *awaited;        /* Visit: the rest of the chains in hand */
    GArray *later[2];       /* Visit: the doubtful ones are in the second, and come last */
    GHashTable *keys_met;   /* of the futures that have been listed */
    GHashTable *blocked_on; /* the Shape of each future that a thread has given to Tokio, by key */
    uint64_t steps;
    bool cancelled;
    uint64_t futures_met;
    bool met_tokio_frame;
    bool met_task_list;
} Search;

void search_schedule(Search *search, Visit visit);
/* Until nothing is scheduled. */
void search_run(Search *search);
