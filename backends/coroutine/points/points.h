/* From a frame's suspension index to the place in the source, and in the code, where it waits. */
#pragma once

#include "coroutine/points/suspensions.h"

typedef enum {
    POINT_NONE, /* the function has no such index */
    POINT_INITIAL,
    POINT_BODY,
    POINT_FINAL,
} PointKind;

typedef struct {
    PointKind kind;
    Position position; /* its file is interned; its line is 0 where unknown */
    const char *doubt; /* a constant sentence where the position is not exact, else NULL */
    bool is_yield;
    uint32_t resume_node; /* where the code goes on; NO_NODE where unknown */
} Point;

typedef struct Points {
    Point *by_index;
    uint32_t count;
    Point beyond; /* stands for every other index */

    const IndexStore *stores; /* in `flow_of`'s nodes */
    uint32_t store_count;
    const bool *in_dispatch; /* for each of those nodes */

    const SuspensionPoint *written;
    uint32_t written_count;
    const SuspensionPoint *shown; /* a copy, in the arena of one stop */
    uint64_t shown_generation;
} Points;

const Points *points_of(const Coroutine *coroutine);
const Point *points_at(const Points *points, uint32_t index);
uint32_t points_count(const Points *points, PointKind kind);

/* Whether it suspends before its body, so that the ramp runs nothing of that. */
bool points_start_lazily(const Coroutine *coroutine);

/* Gives a frame the list of the function's suspension points. */
void points_describe(const Coroutine *coroutine, LogicalFrame *frame);
