#include "tasks/forest.h"

#include "decode/fold.h"
#include "tasks/forest_state.h"

#include <stdlib.h>
#include <string.h>

/* What the sum of one group's bytes has done with a frame. */
typedef struct Tally {
    uint32_t group : 30;
    uint32_t climbed : 1;
    uint32_t counted : 1;
} Tally;

static Address leaf_address(const TaskForest *forest, const Group *group, uint32_t instance) {
    return task_list_frame(forest->task_list, forest->instances[group->first + instance].leaf)
        ->address;
}

static void make_groups(TaskForest *forest) {
    const TaskList *task_list = forest->task_list;
    const uint32_t *shape_of = (const uint32_t *)forest->chains.shape_of->data;
    /* For each shape, first 1 + the index of its group, later the place of its next instance. */
    g_autofree uint32_t *by_shape = g_new0(uint32_t, forest->chains.shapes->len);
    for (TaskFrameId id = 0; id < task_list->frame_count; id++) {
        const TaskFrame *frame = task_list_frame(task_list, id);
        uint32_t shape = shape_of[id];
        if (frame->is_inner) {
            continue;
        }
        if (by_shape[shape] == 0) {
            Group group = {.hash = g_array_index(forest->chains.shapes, uint64_t, shape),
                           .shape = shape,
                           .is_deadlock = frame->in_deadlock,
                           .is_apart = shape >= forest->first_apart};
            by_shape[shape] = g_array_append_val(forest->groups, group)->len;
        }
        group_at(forest, by_shape[shape] - 1)->count++;
    }

    g_array_sort(forest->groups, forest_rank_groups);
    uint32_t total = 0;
    forest->group_of = g_renew(uint32_t, forest->group_of, forest->chains.shapes->len);
    for (uint32_t i = 0; i < forest->groups->len; i++) {
        Group *group = group_at(forest, i);
        by_shape[group->shape] = group->first = total;
        total += group->count;
        forest->group_of[group->shape] = group->chain = i;
    }
    forest->chain_group_count = forest->groups->len;
    forest->chain_count = total;
    forest->instances = g_renew(Instance, forest->instances, total);
    for (TaskFrameId id = 0; id < task_list->frame_count; id++) {
        if (!task_list_frame(task_list, id)->is_inner) {
            forest->instances[by_shape[shape_of[id]]++] = (Instance){.leaf = id};
        }
    }
}

static void compare_group(TaskForest *forest, Group *group, const TaskForest *previous,
                          const Group *earlier) {
    g_autoptr(GHashTable) leaves = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < earlier->count; i++) {
        g_hash_table_add(leaves, GSIZE_TO_POINTER(leaf_address(previous, earlier, i)));
    }
    group->previous_count = earlier->count;
    for (uint32_t i = 0; i < group->count; i++) {
        if (g_hash_table_contains(leaves, GSIZE_TO_POINTER(leaf_address(forest, group, i)))) {
            forest->instances[group->first + i].unmoved = true;
            group->unmoved_count++;
        }
    }
}

static void compare(TaskForest *forest, const TaskForest *previous) {
    g_autoptr(GHashTable) earlier_groups = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < previous->chain_group_count; i++) {
        Group *earlier = group_at(previous, i);
        g_hash_table_insert(earlier_groups, &earlier->hash, earlier);
    }
    for (uint32_t i = 0; i < forest->groups->len; i++) {
        Group *group = group_at(forest, i);
        const Group *earlier = g_hash_table_lookup(earlier_groups, &group->hash);
        if (earlier) {
            compare_group(forest, group, previous, earlier);
        }
    }
    forest->compared = true;
}

TaskForest *task_forest_new(TaskList *task_list, const TaskForest *previous) {
    TaskForest *forest = g_new0(TaskForest, 1);
    forest->task_list = task_list;
    forest->chains = chains_trace(task_list);
    forest->groups = g_array_new(false, false, sizeof(Group));
    forest->task_groups = g_array_new(false, false, sizeof(uint32_t));
    forest->task_numbers = g_array_new(false, false, sizeof(uint32_t));
    forest->first_apart = forest->chains.shapes->len;
    make_groups(forest);
    forest->tallies = g_new0(Tally, task_list->frame_count);
    if (previous) {
        compare(forest, previous);
    }
    return forest;
}

void task_forest_set_apart(TaskForest *forest, const GArray *leaves, const TaskForest *previous) {
    GArray *shapes = forest->chains.shapes;
    for (guint i = 0; i < leaves->len; i++) {
        TaskFrameId leaf = g_array_index(leaves, TaskFrameId, i);
        uint32_t *shape = &g_array_index(forest->chains.shape_of, uint32_t, leaf);
        if (*shape < forest->first_apart) {
            uint64_t hash = hash_combine(g_array_index(shapes, uint64_t, *shape),
                                         task_list_frame(forest->task_list, leaf)->address);
            *shape = g_array_append_val(shapes, hash)->len - 1;
        }
    }
    g_array_set_size(forest->groups, 0);
    make_groups(forest);
    if (previous) {
        compare(forest, previous);
    }
}

const TaskList *task_forest_list(const TaskForest *forest, uint32_t *original_count) {
    *original_count = forest->chains.first_copy;
    return forest->task_list;
}

TaskFrameId task_forest_leaf(const TaskForest *forest, uint32_t group, uint32_t instance) {
    return group < forest->groups->len && instance < group_at(forest, group)->count
               ? forest->instances[group_at(forest, group)->first + instance].leaf
               : NO_TASK_FRAME;
}

uint32_t task_forest_group_of(const TaskForest *forest, TaskFrameId leaf) {
    return forest->group_of[g_array_index(forest->chains.shape_of, uint32_t, leaf)];
}

uint32_t task_forest_group_size(const TaskForest *forest, uint32_t group) {
    return group < forest->groups->len ? group_at(forest, group)->count : 0;
}

static int by_leaf(const void *left, const void *right) {
    return (int)((const Instance *)left)->leaf - (int)((const Instance *)right)->leaf;
}

bool task_forest_locate(const TaskForest *forest, TaskFrameId leaf, StackRef *stack) {
    if (task_list_frame(forest->task_list, leaf)->is_inner) {
        return false;
    }
    const Group *group = group_at(forest, task_forest_group_of(forest, leaf));
    const Instance *first = &forest->instances[group->first];
    const Instance *found = bsearch(&(Instance){leaf}, first, group->count, sizeof *first, by_leaf);
    *stack = (StackRef){0, task_forest_group_of(forest, leaf), (uint32_t)(found - first)};
    return true;
}

TaskFrameId task_forest_own_frame(const TaskForest *forest, TaskFrameId frame) {
    TaskFrameId own = frame;
    while (own != NO_TASK_FRAME && task_list_site(forest->task_list, own)->model.machinery) {
        own = task_list_frame(forest->task_list, own)->awaiter;
    }
    return own == NO_TASK_FRAME ? frame : own;
}

static Address own_address(const TaskForest *forest, const Group *group, uint32_t instance) {
    TaskFrameId leaf = forest->instances[group->first + instance].leaf;
    return task_list_frame(forest->task_list, task_forest_own_frame(forest, leaf))->address;
}

void task_forest_free(TaskForest *forest) {
    task_list_free(forest->task_list);
    chains_clear(&forest->chains);
    g_array_unref(forest->groups);
    g_array_unref(forest->task_groups);
    g_array_unref(forest->task_numbers);
    g_free(forest->instances);
    g_free(forest->group_of);
    g_free(forest->tallies);
    g_free(forest);
}

const char *task_forest_warning(const TaskForest *forest) {
    return forest->chains.cut_short ? "tasks with several awaiters make too many chains to list: "
                                      "some counts are too low"
                                    : NULL;
}

uint32_t task_forest_hidden_count(const TaskForest *forest) {
    return forest->task_list->hidden_count;
}

uint32_t task_forest_group_count(const TaskForest *forest) {
    return forest->chain_group_count;
}

static Tally *tally_of(TaskForest *forest, TaskFrameId frame, uint32_t group) {
    Tally *tally = &forest->tallies[frame];
    if (tally->group != group + 1) {
        *tally = (Tally){.group = group + 1};
    }
    return tally;
}

/* A frame that several of the group's chains share counts once. */
static uint64_t sum_bytes(TaskForest *forest, uint32_t index) {
    const Group *group = group_at(forest, index);
    bool all_apart = !forest->chains.has_shared_frames && forest->chains.originals->len == 0;
    uint64_t bytes = 0;
    /* The instances of its branches follow its own. */
    const Group *last = group + group->branch_count;
    uint32_t end = all_apart ? group->first + 1 : last->first + last->count;
    for (uint32_t i = group->first; i < end; i++) {
        TaskFrameId id = forest->instances[i].leaf;
        while (id != NO_TASK_FRAME && !tally_of(forest, id, index)->climbed) {
            forest->tallies[id].climbed = true;
            Tally *original = tally_of(forest, chains_original(&forest->chains, id), index);
            bytes += original->counted ? 0 : task_list_site(forest->task_list, id)->bytes;
            original->counted = true;
            id = task_list_frame(forest->task_list, id)->awaiter;
        }
    }
    return all_apart ? bytes * group->count : bytes;
}

/* A library's helpers below the program's innermost frame do not speak for the chain. */
static const LogicalFrame *representative_frame(const GArray *frames) {
    for (guint i = 0; i < frames->len; i++) {
        const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
        if (!frame->machinery || frame->state == FRAME_RUNNING) {
            return frame;
        }
    }
    return &g_array_index(frames, LogicalFrame, 0);
}

/* "Mutex::lock" for "tokio::sync::mutex::Mutex<T>::lock". */
static const char *operation_name(Arena *arena, const char *name) {
    g_autofree char *plain = name_without_arguments(name);
    const char *start = plain;
    for (const char *next;
         (next = strstr(start, "::")) && (!g_ascii_isupper(*start) || strstr(next + 2, "::"));) {
        start = next + 2;
    }
    return arena_string(arena, start);
}

static const char *group_wait(Arena *arena, const GArray *frames) {
    const LogicalFrame *innermost = &g_array_index(frames, LogicalFrame, 0);
    const LogicalFrame *own = representative_frame(frames);
    if (own != innermost && own->waits_as_written) {
        return operation_name(arena, own->waits_on);
    }
    return innermost->waits_on ? innermost->waits_on : own->waits_on;
}

static bool is_verified(const TaskList *task_list, TaskFrameId id) {
    while (id != NO_TASK_FRAME && task_list_frame(task_list, id)->verified) {
        id = task_list_frame(task_list, id)->awaiter;
    }
    return id == NO_TASK_FRAME;
}

static TaskGroup describe_group(TaskForest *forest, Arena *arena, uint32_t index) {
    static const TaskState states[] = {
        [FRAME_RUNNING] = TASK_RUNNING,
        [FRAME_WAITING] = TASK_WAITING,
        [FRAME_NOT_STARTED] = TASK_NOT_STARTED,
        [FRAME_FINISHED] = TASK_FINISHED,
    };
    Group *group = group_at(forest, index);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(LogicalFrame));
    task_forest_stack(forest, index, 0, frames);
    LogicalFrame representative = *representative_frame(frames);
    const char *waits_on = group_wait(arena, frames);
    fold_machinery(arena, frames);
    return (TaskGroup){
        .index = index,
        .count = group->count,
        .state = group->is_deadlock ? TASK_DEADLOCK : states[representative.state],
        .verified = is_verified(forest->task_list, forest->instances[group->first].leaf),
        .chain = group->chain,
        .waits_on = waits_on,
        .frames = arena_elements(arena, frames),
        .frame_count = frames->len,
        .deadlocked = group->is_apart ? own_address(forest, group, 0) : 0,
        .compared = forest->compared,
        .count_change = forest->compared ? (int64_t)group->count - group->previous_count : 0,
        .unmoved_count = group->unmoved_count,
    };
}

/* A fold where the two meet may have frames of both, and then counts for the branch too. */
static void set_own_frames(TaskGroup *branch, const TaskGroup *task) {
    uint32_t shared_hidden = task->frames[0].hidden_count;
    uint32_t shared = task->frame_count - (shared_hidden > 0);
    const LogicalFrame *first = &branch->frames[0];
    branch->own_frame_count = branch->frame_count - MIN(shared, branch->frame_count - 1);
    if (branch->own_frame_count == 1 && first->hidden_count > shared_hidden) {
        branch->folded_call = &first->hidden[first->hidden_count - shared_hidden - 1];
        branch->waits_on = first->hidden[0].waits_on;
    }
}

TaskGroup task_forest_group(TaskForest *forest, Arena *arena, uint32_t index) {
    Group *group = group_at(forest, index);
    if (!group->has_bytes) {
        group->bytes = sum_bytes(forest, index);
        group->has_bytes = true;
    }
    TaskGroup task = describe_group(forest, arena, index);
    task.bytes = group->bytes;
    task.branch_count = group->branch_count;
    /* The combinator that was called, such as `when_any`, rather than a type deep within it. */
    const LogicalFrame *fold = task.frames;
    if (task.branch_count > 0 && task.frame_count > 1 && fold->hidden_count > 0 &&
        !fold[1].waits_as_written && fold->hidden[fold->hidden_count - 1].function) {
        task.waits_on = operation_name(arena, fold->hidden[fold->hidden_count - 1].function);
    }
    task.branches = task.branch_count ? arena_array(arena, TaskGroup, task.branch_count) : NULL;
    for (uint32_t i = 0; i < task.branch_count; i++) {
        TaskGroup *branch = &task.branches[i];
        *branch = describe_group(forest, arena, index + 1 + i);
        set_own_frames(branch, &task);
        branch->count_change = 0;
        task.state = branch->state == TASK_RUNNING ? TASK_RUNNING : task.state;
    }
    return task;
}

bool task_forest_instances(const TaskForest *forest, uint32_t group, uint32_t first, uint32_t count,
                           GArray *instances) {
    if (group >= forest->groups->len) {
        return true;
    }
    const Group *found = group_at(forest, group);
    uint64_t end = MIN((uint64_t)first + count, found->count);
    for (uint32_t i = first; i < end; i++) {
        TaskInstance instance = {own_address(forest, found, i),
                                 forest->instances[found->first + i].unmoved};
        g_array_append_val(instances, instance);
    }
    return end == found->count;
}

bool task_forest_stack(const TaskForest *forest, uint32_t group, uint32_t instance,
                       GArray *frames) {
    TaskFrameId id = task_forest_leaf(forest, group, instance);
    if (id == NO_TASK_FRAME) {
        return false;
    }
    for (; id != NO_TASK_FRAME; id = task_list_frame(forest->task_list, id)->awaiter) {
        LogicalFrame frame = task_list_site(forest->task_list, id)->model;
        frame.address = task_list_frame(forest->task_list, id)->address;
        g_array_append_val(frames, frame);
    }
    return true;
}
