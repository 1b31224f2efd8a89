/* The census from the inside, for the files of this folder. */
#pragma once

#include "tasks/census.h"

#define NO_TASK_FRAME UINT32_MAX

typedef struct {
    LogicalFrame model;
    uint64_t bytes;
    uint64_t look; /* a hash of all that the user sees of it, the same at every stop */
} TaskSite;

typedef struct {
    Address address;
    TaskFrameId awaiter; /* the first */
    uint32_t site : 27;
    uint32_t verified : 1;
    uint32_t has_more_awaiters : 1;
    /* The rest is set as the chains are traced. */
    uint32_t has_copies : 1;
    uint32_t is_inner : 1; /* no chain starts here */
    uint32_t in_deadlock : 1;
} TaskFrame;

typedef struct {
    TaskFrameId awaited;
    TaskFrameId awaiter;
} TaskAwait;

struct TaskCensus {
    GArray *sites;       /* TaskSite */
    GArray *frames;      /* TaskFrame */
    GArray *more_awaits; /* TaskAwait: those after each frame's first */
};

static inline TaskFrame *census_frame(const TaskCensus *census, TaskFrameId frame) {
    return &g_array_index(census->frames, TaskFrame, frame);
}

static inline const TaskSite *census_site(const TaskCensus *census, TaskFrameId frame) {
    return &g_array_index(census->sites, TaskSite, census_frame(census, frame)->site);
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}
