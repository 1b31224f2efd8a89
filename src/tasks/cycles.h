/* Which nodes of a graph of waits can never go on, and the cycles that hold them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_CYCLE UINT32_MAX

enum {
    CYCLE_LIMIT = 1000,
};

/* It can go on once one of its successors can, or with `needs_all` once all can. One without any
 * can go on. */
typedef struct {
    uint32_t first; /* of its successors */
    uint32_t count : 30;
    uint32_t needs_all : 1;
    uint32_t is_party : 1; /* wherever it is on a cycle, one through it is listed */
} WaitNode;

typedef struct {
    GPtrArray *cycles;  /* each a GArray of nodes, each of which waits for the next */
    uint32_t *cycle_of; /* by node: the cycle that it is in or behind; NO_CYCLE if it can go on */
    bool *is_member;    /* by node */
    bool cut_short;     /* there may be more cycles */
} Cycles;

Cycles cycles_find(const GArray *nodes /* WaitNode */, const GArray *successors /* uint32_t */);
void cycles_clear(Cycles *cycles);
