/* Untangles a task list, so that each frame has one awaiter at most and there is no cycle. A frame
 * with several ways to a root gets a copy for each further way. A cycle is cut, and copied once
 * as a chain of its own. */
#pragma once

#include "tasks/task_list.h"

enum {
    TASK_COPY_LIMIT = 4 * 1000 * 1000,
};

typedef struct {
    /* For each frame, copies included: the number of its shape. Frames have the same shape where
     * all from them up to their roots look alike. */
    GArray *shape_of; /* uint32_t */
    GArray *shapes;   /* uint64_t: a hash that is the same at every stop */
    uint32_t first_copy;
    GArray *originals;      /* TaskFrameId, for each copy */
    bool has_shared_frames; /* one awaits several */
    bool cut_short;         /* at the limit on copies */
} Chains;

Chains chains_trace(TaskList *task_list);
void chains_clear(Chains *chains);

static inline TaskFrameId chains_original(const Chains *chains, TaskFrameId frame) {
    return frame < chains->first_copy
               ? frame
               : g_array_index(chains->originals, TaskFrameId, frame - chains->first_copy);
}
