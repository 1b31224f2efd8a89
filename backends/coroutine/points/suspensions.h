/* Where a coroutine's code stores each suspension index. */
#pragma once

#include "coroutine/code/flow.h"
#include "coroutine/points/layout.h"

enum {
    GCC_INITIAL_INDEX = 2,
    INDEX_LIMIT = UINT16_MAX,
};

typedef struct {
    uint32_t index;
    uint32_t node;
    uint32_t last_own; /* as in FrameStore */
    bool is_final;
} IndexStore;

/* Appends them; returns false if the code also stores an index that it has computed. */
bool suspensions_find(const Flow *flow, const Layout *layout, GArray *stores /* IndexStore */);

/* Appends the functions that mention the resume function's address and are not the coroutine's
 * own ramp: those into which the ramp was inlined. */
void suspensions_find_hosts(const Coroutine *coroutine, GPtrArray *hosts /* const Symbol */);
