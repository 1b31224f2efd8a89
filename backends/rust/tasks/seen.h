/* What a search for futures has met, by address. */
#pragma once

#include "base/arena.h"
#include "tasks/task_tables.h"

/* A future by its key, or what a pointer leads to by its shape and awaiter. */
typedef struct Seen {
    Address address;
    const void *what;
    struct Seen *next; /* in its bucket */
    TaskFrameId awaiter;
    TaskFrameId frame;
    TaskFrameId last_awaiter;
    bool is_running;
} Seen;

typedef struct SeenSet SeenSet;

SeenSet *seen_set_new(void);
void seen_set_free(SeenSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeenSet, seen_set_free)

/* The last that was added; or NULL. */
Seen *seen_find(const SeenSet *set, Address address, const void *what, TaskFrameId awaiter);
Seen *seen_add(SeenSet *set, Address address, const void *what, TaskFrameId awaiter);
