/* The census from the inside, for the files of this folder. */
#pragma once

#include "tasks/bulk.h"
#include "tasks/census.h"

typedef struct {
    LogicalFrame model;
    uint64_t bytes;
    uint64_t look; /* a hash of all that the user sees of it, the same at every stop */
} TaskSite;

typedef struct {
    TaskFrameId awaited;
    TaskFrameId awaiter;
} TaskAwait;

struct TaskCensus {
    GArray *sites; /* TaskSite */
    TaskFrame *frames;
    uint32_t frame_count;
    uint32_t frame_capacity;
    GArray *more_awaits; /* TaskAwait: those after each frame's first */
};

static inline TaskFrame *census_frame(const TaskCensus *census, TaskFrameId frame) {
    return &census->frames[frame];
}

/* Not a GArray, whose appending would take a tenth of the time of a large listing. */
static inline TaskFrameId census_append(TaskCensus *census, TaskFrame frame) {
    if (census->frame_count == census->frame_capacity) {
        census->frame_capacity = 2 * census->frame_capacity + 1;
        census->frames = bulk_resize(census->frames, census->frame_capacity, sizeof frame);
    }
    census->frames[census->frame_count] = frame;
    return census->frame_count++;
}

static inline const TaskSite *census_site(const TaskCensus *census, TaskFrameId frame) {
    return &g_array_index(census->sites, TaskSite, census_frame(census, frame)->site);
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}
