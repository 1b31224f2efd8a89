/* The inside of a forest, for the files of this folder alone. */
#pragma once

#include "tasks/chains.h"

typedef struct {
    uint64_t hash;
    uint32_t shape;
    uint32_t first; /* in `instances` */
    uint32_t count;
    uint32_t chain;        /* the group of chains that it is, or is a part of */
    uint32_t branch_count; /* the groups after it; its own instances then start at their forks */
    bool is_deadlock;
    bool is_apart;
    bool has_bytes;
    uint64_t bytes;
    uint32_t previous_count;
    uint32_t unmoved_count;
} Group;

typedef struct {
    uint32_t leaf : 31;
    uint32_t unmoved : 1;
} Instance;

struct TaskForest {
    TaskList *task_list;
    Chains chains;
    GArray *groups; /* Group: those of chains, then those that branches.c adds */
    uint32_t chain_group_count;
    Instance *instances; /* group by group */
    uint32_t chain_count;
    uint32_t *group_of;    /* by shape */
    uint32_t first_apart;  /* of the shapes that have been set apart */
    struct Tally *tallies; /* by frame */
    bool compared;

    GArray *task_groups;  /* uint32_t: the groups whose instances are whole tasks */
    GArray *task_numbers; /* uint32_t, for each instance from `chain_count` on: whose it is */
};

static inline Group *group_at(const struct TaskForest *forest, uint32_t index) {
    return &g_array_index(forest->groups, Group, index);
}

/* Of two Groups: the more numerous comes first, and then one in a deadlock. */
static inline int forest_rank_groups(const void *left, const void *right) {
    const Group *first = left;
    const Group *second = right;
    if (first->count != second->count) {
        return first->count > second->count ? -1 : 1;
    }
    return (second->is_deadlock || second->is_apart) - (first->is_deadlock || first->is_apart);
}
