/* Groups of parked tasks as a tree by who awaits whom, and that tree as numbered rows. */
#pragma once

#include "model/task.h"

enum {
    TASK_TREE_DEPTH_LIMIT = 12, /* chains that part below it are listed side by side */
};

typedef struct TaskNode TaskNode;

/* A group, or the frames that the chains of several groups begin with. */
struct TaskNode {
    const TaskGroup *group;     /* NULL where it stands for several */
    TaskNode *parent;           /* NULL at the top */
    GPtrArray *children;        /* TaskNode, most numerous first; of a group, its branches */
    bool is_branch;             /* its frames are then only its own */
    const TaskMatches *matches; /* where the filter keeps only those of its instances */
    int depth;

    /* The chain from its root to this node's last frame, machinery left out. The first
     * `inherited` frames are the parent's. */
    const LogicalFrame *const *frames;
    uint32_t frame_count;
    uint32_t inherited;
    bool is_ambiguous; /* a sibling differs only in the lines at which its callers wait */

    /* Over all the groups below. */
    uint64_t count;
    uint64_t bytes;
    int64_t count_change;

    uint64_t identity; /* the same at another stop */
    uint64_t first_row;
};

typedef struct {
    const TaskNode *node;
    bool is_instance;
    uint32_t place;    /* among the node's rows */
    uint32_t instance; /* in its group; a group's own row has its first */
} TaskRow;

typedef struct {
    const TaskGroup *groups;
    uint32_t count;
    const TaskMatches *matches;
    uint32_t match_count;
} TaskListing;

/* Whether it is a branch of which some task has several. */
bool task_node_repeats(const TaskNode *node);

typedef struct TaskTree TaskTree;

TaskTree *task_tree_new(void);
void task_tree_free(TaskTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskTree, task_tree_free)

/* Borrows both listings. A group that only `earlier` has stays as a row, with a count of 0.
 * `filter`, unless NULL, keeps the groups that it names, and of the others the listing's matches.
 * What was open stays so. */
void task_tree_set_groups(TaskTree *tree, TaskListing listing, TaskListing earlier,
                          const char *filter);
/* The tasks that passed the filter. */
uint64_t task_tree_total(const TaskTree *tree);

/* A group opens to its instances, and starts closed unless the filter has narrowed it; its branches
 * follow either way. Any other node starts open. */
bool task_tree_is_open(const TaskTree *tree, const TaskNode *node);
void task_tree_set_open(TaskTree *tree, const TaskNode *node, bool open);

uint64_t task_tree_row_count(const TaskTree *tree);
TaskRow task_tree_row(const TaskTree *tree, uint64_t index);
/* NULL where no row shows it. */
const TaskNode *task_tree_find(const TaskTree *tree, uint64_t identity);
