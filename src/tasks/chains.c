/* One depth-first pass along the awaiters finds the strongly connected components by the
 * path-based method. It finishes awaiters before what they await, which is the order that shapes
 * need. */
#include "tasks/chains.h"

#include <stdlib.h>

/* A frame's mark is 0 until it is reached, then 1 + its place in `open`, then this + its shape. */
#define FINISHED UINT32_C(0x80000000)

enum {
    SEED_OF_CHAIN = 1,
    SEED_OF_DEADLOCK = 2,
};

typedef struct {
    TaskFrameId first;
    uint32_t count;
} Range;

typedef struct {
    TaskFrameId frame;
    uint32_t next_awaiter;
    Range more; /* in `more_awaits` */
} Visit;

typedef struct {
    uint32_t above; /* the awaiter's mark, or a seed */
    bool verified;
    uint32_t shape;
} ShapeMemo;

typedef struct {
    TaskList *task_list;
    Chains chains;
    GHashTable *shape_by_hash;
    ShapeMemo *last_shapes; /* by site */
    GHashTable *copies;     /* a frame to the Range of its copies */
    GArray *visits;         /* Visit */
    GArray *open;           /* TaskFrameId: reached, and in no finished component */
    GArray *boundaries;     /* uint32_t: the marks at which components may start */
} Tracer;

static uint32_t *mark_of(const Tracer *tracer, TaskFrameId frame) {
    return &g_array_index(tracer->chains.shape_of, uint32_t, frame);
}

static int compare_awaits(const void *left, const void *right) {
    TaskFrameId first = ((const TaskAwait *)left)->awaited;
    TaskFrameId second = ((const TaskAwait *)right)->awaited;
    return (first > second) - (first < second);
}

static Range more_awaits_of(const Tracer *tracer, TaskFrameId frame) {
    if (!task_list_frame(tracer->task_list, frame)->has_more_awaiters) {
        return (Range){0, 0};
    }
    const GArray *awaits = tracer->task_list->more_awaits;
    const TaskAwait *all = (const TaskAwait *)awaits->data;
    const TaskAwait *first =
        bsearch(&(TaskAwait){.awaited = frame}, all, awaits->len, sizeof *all, compare_awaits);
    const TaskAwait *end = first;
    while (first > all && first[-1].awaited == frame) {
        first--;
    }
    while (end < all + awaits->len && end->awaited == frame) {
        end++;
    }
    return (Range){(uint32_t)(first - all), (uint32_t)(end - first)};
}

static TaskFrameId awaiter_at(const Tracer *tracer, const Visit *visit, uint32_t index) {
    if (index == 0) {
        return task_list_frame(tracer->task_list, visit->frame)->awaiter;
    }
    return index > visit->more.count ? NO_TASK_FRAME
                                     : g_array_index(tracer->task_list->more_awaits, TaskAwait,
                                                     visit->more.first + index - 1)
                                           .awaiter;
}

static uint32_t number_shape(Tracer *tracer, uint64_t hash) {
    void *known = g_hash_table_lookup(tracer->shape_by_hash, GSIZE_TO_POINTER(hash));
    if (!known) {
        known = GUINT_TO_POINTER(g_array_append_val(tracer->chains.shapes, hash)->len);
        g_hash_table_insert(tracer->shape_by_hash, GSIZE_TO_POINTER(hash), known);
    }
    return GPOINTER_TO_UINT(known) - 1;
}

/* Its awaiter has a shape already. */
static inline void give_shape(Tracer *tracer, TaskFrameId id) {
    const TaskFrame *frame = task_list_frame(tracer->task_list, id);
    uint32_t above = frame->awaiter != NO_TASK_FRAME ? *mark_of(tracer, frame->awaiter)
                     : frame->in_deadlock            ? SEED_OF_DEADLOCK
                                                     : SEED_OF_CHAIN;
    ShapeMemo *memo = &tracer->last_shapes[frame->site];
    if (G_UNLIKELY(memo->above != above || memo->verified != frame->verified)) {
        uint64_t hash = above < FINISHED
                            ? above
                            : g_array_index(tracer->chains.shapes, uint64_t, above - FINISHED);
        hash =
            hash_combine(hash, task_list_site(tracer->task_list, id)->appearance + frame->verified);
        *memo = (ShapeMemo){above, frame->verified, number_shape(tracer, hash)};
    }
    *mark_of(tracer, id) = FINISHED + memo->shape;
}

static void mark_inner(Tracer *tracer, TaskFrameId awaited, TaskFrame *awaiter) {
    bool is_own_task = task_list_site(tracer->task_list, awaited)->model.begins_task;
    tracer->chains.has_shared_frames |= awaiter->is_inner || is_own_task;
    awaiter->is_inner |= !is_own_task;
}

static TaskFrameId add_copy(Tracer *tracer, TaskFrameId original, TaskFrame copy) {
    TaskFrameId id = task_list_append(tracer->task_list, copy);
    g_array_append_val(tracer->chains.originals, original);
    g_array_set_size(tracer->chains.shape_of, id + 1);
    give_shape(tracer, id);
    return id;
}

static void add_way(Tracer *tracer, TaskFrameId frame, TaskFrameId awaiter) {
    if (tracer->chains.originals->len >= TASK_COPY_LIMIT) {
        tracer->chains.cut_short = true;
        return;
    }
    TaskFrame copy = *task_list_frame(tracer->task_list, frame);
    copy.awaiter = awaiter;
    add_copy(tracer, frame, copy);
}

/* A frame in no cycle, whose awaiters are finished. */
static void finish_frame(Tracer *tracer, const Visit *visit) {
    TaskList *task_list = tracer->task_list;
    give_shape(tracer, visit->frame);
    TaskFrameId first_copy = task_list->frame_count;
    TaskFrameId awaiter = NO_TASK_FRAME;
    for (uint32_t i = 0; (awaiter = awaiter_at(tracer, visit, i)) != NO_TASK_FRAME; i++) {
        mark_inner(tracer, visit->frame, task_list_frame(task_list, awaiter));
        if (i > 0) {
            add_way(tracer, visit->frame, awaiter);
        }
        if (task_list_frame(task_list, awaiter)->has_copies) {
            const Range *ways = g_hash_table_lookup(tracer->copies, GUINT_TO_POINTER(awaiter));
            for (uint32_t way = 0; way < ways->count && !tracer->chains.cut_short; way++) {
                add_way(tracer, visit->frame, ways->first + way);
            }
        }
    }
    if (task_list->frame_count > first_copy) {
        Range copies = {first_copy, task_list->frame_count - first_copy};
        g_hash_table_insert(tracer->copies, GUINT_TO_POINTER(visit->frame),
                            g_memdup2(&copies, sizeof copies));
        task_list_frame(task_list, visit->frame)->has_copies = true;
    }
}

/* Where to start a cycle so that like cycles read alike: its least rotation. */
static uint32_t least_rotation(const TaskList *task_list, const TaskFrameId *cycle,
                               uint32_t count) {
    uint32_t starts[2] = {0, 1};
    for (uint32_t matched = 0; starts[0] < count && starts[1] < count && matched < count;) {
        uint64_t first =
            task_list_site(task_list, cycle[(starts[0] + matched) % count])->appearance;
        uint64_t second =
            task_list_site(task_list, cycle[(starts[1] + matched) % count])->appearance;
        if (first == second) {
            matched++;
            continue;
        }
        starts[first < second] += matched + 1;
        starts[1] += starts[0] == starts[1];
        matched = 0;
    }
    return MIN(starts[0], starts[1]);
}

/* Chains from outside that lead into the cycle end at the frame where they meet it. */
static void finish_cycle(Tracer *tracer, const TaskFrameId *cycle, uint32_t count) {
    uint32_t start = least_rotation(tracer->task_list, cycle, count);
    TaskFrameId above = NO_TASK_FRAME;
    for (uint32_t i = count; i-- > 0;) {
        TaskFrameId id = cycle[(start + i) % count];
        TaskFrame *frame = task_list_frame(tracer->task_list, id);
        frame->awaiter = NO_TASK_FRAME;
        frame->is_inner = true;
        give_shape(tracer, id);

        TaskFrame copy = *frame;
        copy.awaiter = above;
        copy.in_deadlock = true;
        copy.is_inner = i > 0;
        above = add_copy(tracer, id, copy);
    }
}

static bool awaits_itself(const Tracer *tracer, const Visit *visit) {
    TaskFrameId awaiter = NO_TASK_FRAME;
    for (uint32_t i = 0; (awaiter = awaiter_at(tracer, visit, i)) != NO_TASK_FRAME; i++) {
        if (awaiter == visit->frame) {
            return true;
        }
    }
    return false;
}

static uint32_t last_boundary(const Tracer *tracer) {
    return g_array_index(tracer->boundaries, uint32_t, tracer->boundaries->len - 1);
}

static void leave(Tracer *tracer, const Visit *visit) {
    uint32_t mark = *mark_of(tracer, visit->frame);
    if (last_boundary(tracer) != mark) {
        return;
    }
    g_array_set_size(tracer->boundaries, tracer->boundaries->len - 1);
    uint32_t count = tracer->open->len - (mark - 1);
    if (count == 1 && !awaits_itself(tracer, visit)) {
        finish_frame(tracer, visit);
    } else {
        finish_cycle(tracer, &g_array_index(tracer->open, TaskFrameId, mark - 1), count);
    }
    g_array_set_size(tracer->open, mark - 1);
}

/* Most frames have one way up, which is known by the time that they are reached. */
static inline bool finish_at_once(Tracer *tracer, TaskFrameId id) {
    const TaskFrame *frame = task_list_frame(tracer->task_list, id);
    if (frame->has_more_awaiters) {
        return false;
    }
    if (frame->awaiter != NO_TASK_FRAME) {
        TaskFrame *awaiter = task_list_frame(tracer->task_list, frame->awaiter);
        if (*mark_of(tracer, frame->awaiter) < FINISHED || awaiter->has_copies) {
            return false;
        }
        mark_inner(tracer, id, awaiter);
    }
    give_shape(tracer, id);
    return true;
}

static void enter(Tracer *tracer, TaskFrameId id) {
    Visit visit = {.frame = id, .more = more_awaits_of(tracer, id)};
    g_array_append_val(tracer->visits, visit);
    g_array_append_val(tracer->open, id);
    uint32_t mark = tracer->open->len;
    *mark_of(tracer, id) = mark;
    g_array_append_val(tracer->boundaries, mark);
}

static void trace_from(Tracer *tracer, TaskFrameId start) {
    enter(tracer, start);
    while (tracer->visits->len > 0) {
        Visit *visit = &g_array_index(tracer->visits, Visit, tracer->visits->len - 1);
        TaskFrameId awaiter = awaiter_at(tracer, visit, visit->next_awaiter++);
        if (awaiter == NO_TASK_FRAME) {
            leave(tracer, visit);
            g_array_set_size(tracer->visits, tracer->visits->len - 1);
        } else if (*mark_of(tracer, awaiter) == 0) {
            if (!finish_at_once(tracer, awaiter)) {
                enter(tracer, awaiter);
            }
        } else {
            while (last_boundary(tracer) > *mark_of(tracer, awaiter)) {
                g_array_set_size(tracer->boundaries, tracer->boundaries->len - 1);
            }
        }
    }
}

Chains chains_trace(TaskList *task_list) {
    uint32_t count = task_list->frame_count;
    Tracer tracer = {
        .task_list = task_list,
        .chains.shape_of = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), count),
        .chains.shapes = g_array_new(false, false, sizeof(uint64_t)),
        .chains.first_copy = count,
        .chains.originals = g_array_new(false, false, sizeof(TaskFrameId)),
        .shape_by_hash = g_hash_table_new(NULL, NULL),
        .last_shapes = g_new0(ShapeMemo, task_list->sites->len),
        .copies = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .visits = g_array_new(false, false, sizeof(Visit)),
        .open = g_array_new(false, false, sizeof(TaskFrameId)),
        .boundaries = g_array_new(false, false, sizeof(uint32_t)),
    };
    g_array_sort(task_list->more_awaits, compare_awaits);
    for (TaskFrameId id = 0; id < count; id++) {
        if (*mark_of(&tracer, id) == 0 && !finish_at_once(&tracer, id)) {
            trace_from(&tracer, id);
        }
    }
    for (TaskFrameId id = 0; id < task_list->frame_count; id++) {
        TaskFrame *frame = task_list_frame(task_list, id);
        *mark_of(&tracer, id) -= FINISHED;
        if (id >= count && !frame->in_deadlock) {
            frame->is_inner =
                task_list_frame(task_list, chains_original(&tracer.chains, id))->is_inner;
        }
    }
    g_hash_table_unref(tracer.shape_by_hash);
    g_free(tracer.last_shapes);
    g_hash_table_unref(tracer.copies);
    g_array_unref(tracer.visits);
    g_array_unref(tracer.open);
    g_array_unref(tracer.boundaries);
    return tracer.chains;
}

void chains_clear(Chains *chains) {
    g_array_unref(chains->shape_of);
    g_array_unref(chains->shapes);
    g_array_unref(chains->originals);
}
