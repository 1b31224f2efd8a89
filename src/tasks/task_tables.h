/* The tables of a task list. Decoders fill them through task_list.h. */
#pragma once

#include "model/frame.h"
#include "tasks/bulk.h"

typedef struct TaskList TaskList;

/* Both count from 0, in the order of adding. */
typedef uint32_t TaskSiteId;
typedef uint32_t TaskFrameId;

#define NO_TASK_FRAME UINT32_MAX

typedef struct {
    Address address;
    TaskFrameId awaiter; /* the first */
    uint32_t site : 26;
    uint32_t verified : 1;
    /* While nothing awaits it: it is about to run, or something unknown may resume or drop it. */
    uint32_t may_move : 1;
    /* The rest starts as 0, and is for the files of this folder. */
    uint32_t has_more_awaiters : 1;
    uint32_t has_copies : 1;
    uint32_t is_inner : 1; /* no chain starts here */
    uint32_t in_deadlock : 1;
} TaskFrame;

typedef struct {
    LogicalFrame model;
    uint64_t bytes;
    uint64_t appearance; /* a hash of all that the user sees of it, the same at every stop */
} TaskSite;

typedef struct {
    TaskFrameId awaited;
    TaskFrameId awaiter;
} TaskAwait;

/* A frame that others can wait for, without awaiting it. */
typedef struct {
    TaskFrameId frame;
    Address key;     /* that of a join of it; or 0 */
    ThreadId thread; /* that is blocked until it ends; or 0 */
} TaskRoot;

struct TaskList {
    GArray *sites; /* TaskSite */
    TaskFrame *frames;
    uint32_t frame_count;
    uint32_t frame_capacity;
    GArray *more_awaits;   /* TaskAwait: those after each frame's first */
    GArray *owners;        /* TaskAwait: frames that lie in variables of others */
    GArray *roots;         /* TaskRoot */
    uint32_t hidden_count; /* of frames that may have been freed, and are listed only in detail */
};

static inline TaskFrame *task_list_frame(const TaskList *task_list, TaskFrameId frame) {
    return &task_list->frames[frame];
}

/* Not a GArray, whose appending would take a tenth of the time of a large listing. */
static inline TaskFrameId task_list_append(TaskList *task_list, TaskFrame frame) {
    if (task_list->frame_count == task_list->frame_capacity) {
        task_list->frame_capacity = 2 * task_list->frame_capacity + 1;
        task_list->frames = bulk_resize(task_list->frames, task_list->frame_capacity, sizeof frame);
    }
    task_list->frames[task_list->frame_count] = frame;
    return task_list->frame_count++;
}

static inline const TaskSite *task_list_site(const TaskList *task_list, TaskFrameId frame) {
    return &g_array_index(task_list->sites, TaskSite, task_list_frame(task_list, frame)->site);
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}
