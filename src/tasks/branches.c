#include "tasks/branches.h"

#include "tasks/forest_state.h"

/* A chain of a task that has several. */
typedef struct {
    TaskFrameId fork;
    uint32_t chain;
    Instance instance;
} Branch;

/* Tasks whose branches are in the same groups of chains, however many each has there. */
typedef struct {
    uint64_t hash;
    GArray *starts; /* guint: where each task begins among the sorted branches */
} Alike;

typedef struct {
    TaskForest *forest;
    GArray *branches; /* Branch */
    GArray *added;    /* Instance: those after the chains' own */
} Gatherer;

static TaskFrameId awaiter_of(const TaskList *list, TaskFrameId frame) {
    return task_list_frame(list, frame)->awaiter;
}

/* For each frame, the outermost from there upward that awaits several; or NO_TASK_FRAME. */
static TaskFrameId *find_forks(const TaskList *list) {
    g_autofree uint8_t *awaited = g_new0(uint8_t, list->frame_count);
    g_autofree bool *is_known = g_new0(bool, list->frame_count);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(TaskFrameId));
    TaskFrameId *forks = bulk_resize(NULL, list->frame_count, sizeof *forks);
    for (TaskFrameId id = 0; id < list->frame_count; id++) {
        TaskFrameId above = awaiter_of(list, id);
        /* A fiber is a task of its own, whoever waits for it to end. */
        const LogicalFrame *model = &task_list_site(list, id)->model;
        if (above != NO_TASK_FRAME && awaited[above] < 2 && !model->in_fiber &&
            !model->begins_task) {
            awaited[above]++;
        }
    }
    for (TaskFrameId id = 0; id < list->frame_count; id++) {
        TaskFrameId at = id;
        for (; at != NO_TASK_FRAME && !is_known[at]; at = awaiter_of(list, at)) {
            g_array_append_val(path, at);
        }
        TaskFrameId fork = at == NO_TASK_FRAME ? at : forks[at];
        while (path->len > 0) {
            at = g_array_index(path, TaskFrameId, --path->len);
            fork = forks[at] = fork == NO_TASK_FRAME && awaited[at] > 1 ? at : fork;
            is_known[at] = true;
        }
    }
    return forks;
}

static uint32_t begin_group(Gatherer *gatherer, Group like) {
    like.first = gatherer->forest->chain_count + gatherer->added->len;
    like.count = like.unmoved_count = 0;
    like.has_bytes = false;
    return g_array_append_val(gatherer->forest->groups, like)->len - 1;
}

/* To the last group. */
static void add_instance(Gatherer *gatherer, Instance instance, uint32_t task) {
    TaskForest *forest = gatherer->forest;
    Group *group = group_at(forest, forest->groups->len - 1);
    group->count++;
    group->unmoved_count += instance.unmoved;
    g_array_append_val(gatherer->added, instance);
    g_array_append_val(forest->task_numbers, task);
}

/* Those of its chains that are no branches are tasks by themselves. */
static void sort_out(Gatherer *gatherer, uint32_t chain, const TaskFrameId *forks) {
    TaskForest *forest = gatherer->forest;
    Group group = *group_at(forest, chain);
    const Instance *instances = &forest->instances[group.first];
    guint before = gatherer->branches->len;
    for (uint32_t i = 0; forks && i < group.count; i++) {
        Branch branch = {forks[instances[i].leaf], chain, instances[i]};
        g_array_append_vals(gatherer->branches, &branch, branch.fork != NO_TASK_FRAME);
    }
    guint taken = gatherer->branches->len - before;
    if (taken == group.count) {
        return;
    }
    uint32_t index = taken > 0 ? begin_group(gatherer, group) : chain;
    g_array_append_val(forest->task_groups, index);
    for (uint32_t i = 0, task = 0; taken > 0 && i < group.count; i++) {
        if (forks[instances[i].leaf] == NO_TASK_FRAME) {
            add_instance(gatherer, instances[i], task++);
        }
    }
}

static int by_fork(const void *left, const void *right) {
    return (int)((const Branch *)left)->fork - (int)((const Branch *)right)->fork;
}

/* NULL past those of the task that begins at `start`. */
static const Branch *branch_of(const Gatherer *gatherer, guint start, guint at) {
    const Branch *all = (const Branch *)gatherer->branches->data;
    return at < gatherer->branches->len && all[at].fork == all[start].fork ? &all[at] : NULL;
}

static bool begins_chain_group(const Gatherer *gatherer, guint start, guint at) {
    return at == start ||
           branch_of(gatherer, start, at)->chain != branch_of(gatherer, start, at - 1)->chain;
}

/* It is a sum, since the groups may come in another order at the next stop. */
static uint64_t hash_task(const Gatherer *gatherer, guint start, guint *end) {
    const TaskForest *forest = gatherer->forest;
    uint64_t hash = 0;
    const Branch *branch = NULL;
    for (*end = start; (branch = branch_of(gatherer, start, *end)); ++*end) {
        hash +=
            begins_chain_group(gatherer, start, *end) ? group_at(forest, branch->chain)->hash : 0;
    }
    for (TaskFrameId at = branch_of(gatherer, start, start)->fork; at != NO_TASK_FRAME;
         at = awaiter_of(forest->task_list, at)) {
        hash = hash_combine(hash, 1);
    }
    return hash;
}

static void add_tasks(Gatherer *gatherer, const Alike *alike) {
    TaskForest *forest = gatherer->forest;
    const guint *starts = (const guint *)alike->starts->data;
    uint32_t index = begin_group(gatherer, (Group){alike->hash});
    g_array_append_val(forest->task_groups, index);
    for (guint task = 0; task < alike->starts->len; task++) {
        Instance whole = {branch_of(gatherer, starts[task], starts[task])->fork, true};
        const Branch *branch = NULL;
        for (guint at = starts[task]; (branch = branch_of(gatherer, starts[task], at)); at++) {
            whole.unmoved &= branch->instance.unmoved;
        }
        add_instance(gatherer, whole, task);
    }
    g_autofree guint *next = g_memdup2(starts, alike->starts->len * sizeof *starts);
    for (const Branch *first; (first = branch_of(gatherer, starts[0], next[0]));) {
        Group chain = *group_at(forest, first->chain);
        group_at(forest, index)->branch_count++;
        group_at(forest, index)->is_apart |= chain.is_apart;
        begin_group(gatherer, chain);
        for (guint task = 0; task < alike->starts->len; task++) {
            for (const Branch *branch; (branch = branch_of(gatherer, starts[task], next[task])) &&
                                       branch->chain == first->chain;
                 next[task]++) {
                add_instance(gatherer, branch->instance, task);
            }
        }
    }
}

static void alike_free(void *data) {
    Alike *alike = data;
    g_array_unref(alike->starts);
    g_free(alike);
}

static void add_forked_tasks(Gatherer *gatherer) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(alike_free);
    g_autoptr(GHashTable) by_hash = g_hash_table_new(g_int64_hash, g_int64_equal);
    /* The sort is stable, so a task's branches stay in the order of their groups. */
    g_array_sort(gatherer->branches, by_fork);
    for (guint start = 0, end = 0; start < gatherer->branches->len; start = end) {
        uint64_t hash = hash_task(gatherer, start, &end);
        Alike *alike = g_hash_table_lookup(by_hash, &hash);
        if (!alike) {
            alike = g_new(Alike, 1);
            *alike = (Alike){hash, g_array_new(false, false, sizeof(guint))};
            g_hash_table_insert(by_hash, &alike->hash, alike);
            g_ptr_array_add(all, alike);
        }
        g_array_append_val(alike->starts, start);
    }
    for (guint i = 0; i < all->len; i++) {
        add_tasks(gatherer, all->pdata[i]);
    }
}

static Group *task_group_at(const TaskForest *forest, guint place) {
    return group_at(forest, g_array_index(forest->task_groups, uint32_t, place));
}

static void compare_counts(TaskForest *forest, const TaskForest *previous) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < previous->task_groups->len; i++) {
        Group *earlier = task_group_at(previous, i);
        g_hash_table_insert(counts, &earlier->hash, GUINT_TO_POINTER(earlier->count));
    }
    for (guint i = 0; i < forest->task_groups->len; i++) {
        Group *group = task_group_at(forest, i);
        group->previous_count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, &group->hash));
    }
}

static int by_rank(const void *left, const void *right, void *forest) {
    return forest_rank_groups(group_at(forest, *(const uint32_t *)left),
                              group_at(forest, *(const uint32_t *)right));
}

void branches_gather(TaskForest *forest, const TaskForest *previous) {
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(Branch));
    g_autoptr(GArray) added = g_array_new(false, false, sizeof(Instance));
    Gatherer gatherer = {forest, branches, added};
    g_autofree TaskFrameId *forks =
        forest->chains.has_shared_frames ? find_forks(forest->task_list) : NULL;
    for (uint32_t chain = 0; chain < forest->chain_group_count; chain++) {
        sort_out(&gatherer, chain, forks);
    }
    add_forked_tasks(&gatherer);
    forest->instances = g_renew(Instance, forest->instances, forest->chain_count + added->len);
    for (guint i = 0; i < added->len; i++) {
        forest->instances[forest->chain_count + i] = g_array_index(added, Instance, i);
    }
    g_array_sort_with_data(forest->task_groups, by_rank, forest);
    if (previous) {
        compare_counts(forest, previous);
    }
}

const GArray *branches_task_groups(const TaskForest *forest) {
    return forest->task_groups;
}

uint32_t branches_count(const TaskForest *forest, uint32_t group) {
    return group_at(forest, group)->branch_count;
}

uint32_t branches_task_of(const TaskForest *forest, uint32_t group, uint32_t instance) {
    return group < forest->chain_group_count
               ? instance
               : g_array_index(forest->task_numbers, uint32_t,
                               group_at(forest, group)->first - forest->chain_count + instance);
}

static uint32_t first_from_task(const TaskForest *forest, uint32_t branch, uint32_t task) {
    uint32_t low = 0;
    for (uint32_t high = group_at(forest, branch)->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (branches_task_of(forest, branch, middle) < task) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

InstanceRange branches_of_task(const TaskForest *forest, uint32_t branch, uint32_t task) {
    return (InstanceRange){first_from_task(forest, branch, task),
                           first_from_task(forest, branch, task + 1)};
}
