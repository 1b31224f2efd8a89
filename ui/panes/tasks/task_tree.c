#include "panes/tasks/task_tree.h"

#include "base/arena.h"
#include "tasks/task_filter.h"

typedef struct {
    const TaskGroup *group;
    const LogicalFrame **frames; /* root first */
    uint32_t length;
    const TaskMatches *matches;
} Chain;

struct TaskTree {
    Arena *arena;
    TaskNode *top;       /* stands for all chains, and has no row */
    GPtrArray *shown;    /* TaskNode, in the order of their rows */
    GHashTable *toggled; /* identities of the nodes that are not as they started */
    GHashTable *matches; /* by a group's index */
    uint64_t row_count;
};

static void node_clear(void *pointer) {
    TaskNode *node = pointer;
    g_clear_pointer(&node->children, g_ptr_array_unref);
}

static void forget_groups(TaskTree *tree) {
    g_clear_pointer(&tree->top, node_clear);
    g_clear_pointer(&tree->arena, arena_unref);
}

TaskTree *task_tree_new(void) {
    TaskTree *tree = g_new0(TaskTree, 1);
    tree->shown = g_ptr_array_new();
    tree->toggled = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    tree->matches = g_hash_table_new(NULL, NULL);
    task_tree_set_groups(tree, (TaskListing){0}, (TaskListing){0}, NULL);
    return tree;
}

void task_tree_free(TaskTree *tree) {
    forget_groups(tree);
    g_ptr_array_unref(tree->shown);
    g_hash_table_unref(tree->toggled);
    g_hash_table_unref(tree->matches);
    g_free(tree);
}

/* That of a branch has only its own frames. */
static Chain chain_of(Arena *arena, const TaskGroup *group) {
    uint32_t count = group->own_frame_count ?: group->frame_count;
    Chain chain = {group, arena_array(arena, const LogicalFrame *, count), 0};
    for (uint32_t i = count; i-- > 0;) {
        const LogicalFrame *frame = group->folded_call ?: &group->frames[i];
        bool is_last_chance = i == 0 && chain.length == 0;
        if (g_strcmp0(frame->kind, FRAME_KIND_FOLDED) != 0 || is_last_chance) {
            chain.frames[chain.length++] = frame;
        }
    }
    return chain;
}

static int compare_numbers(uint64_t one, uint64_t other) {
    return (one > other) - (one < other);
}

static int compare_frames(const LogicalFrame *one, const LogicalFrame *other) {
    int order = compare_numbers(one->position.line, other->position.line);
    order = order ? order : compare_numbers(one->position.column, other->position.column);
    order = order ? order : g_strcmp0(one->function, other->function);
    return order ? order : g_strcmp0(one->position.file, other->position.file);
}

/* The frames that two chains begin with. A leaf is never shared: each group has its own row. */
static uint32_t shared_length(const Chain *one, const Chain *other, uint32_t known) {
    while (known + 1 < MIN(one->length, other->length) &&
           compare_frames(one->frames[known], other->frames[known]) == 0) {
        known++;
    }
    return known;
}

static int compare_chains(const void *left, const void *right) {
    const Chain *one = left;
    const Chain *other = right;
    uint32_t at = shared_length(one, other, 0);
    bool one_ends = at + 1 >= one->length;
    bool other_ends = at + 1 >= other->length;
    if (one_ends != other_ends) {
        return one_ends ? -1 : 1;
    }
    return one_ends ? compare_numbers(one->group->index, other->group->index)
                    : compare_frames(one->frames[at], other->frames[at]);
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    return (hash ^ value) * 0x100000001b3;
}

static uint64_t mix_frames(uint64_t hash, const LogicalFrame *const *frames, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const LogicalFrame *frame = frames[i];
        hash = mix(hash, frame->function ? g_str_hash(frame->function) : 0);
        hash = mix(mix(hash, frame->position.line), frame->position.column);
    }
    return hash;
}

/* A sum, since they may come in another order at the next stop. */
static uint64_t hash_branches(const TaskGroup *group) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < group->branch_count; i++) {
        const TaskGroup *branch = &group->branches[i];
        uint64_t hash = branch->state + 1;
        for (uint32_t j = 0; j < branch->own_frame_count; j++) {
            hash = mix_frames(hash, &(const LogicalFrame *){&branch->frames[j]}, 1);
        }
        sum += hash;
    }
    return sum;
}

static uint64_t identity_of(const TaskNode *node) {
    uint64_t kind = node->group ? 1 + 2 * node->group->state + node->group->verified : 0;
    kind += node->group ? node->group->deadlocked + hash_branches(node->group) : 0;
    kind = mix(kind, node->parent && node->is_branch ? node->parent->identity : 0);
    kind = mix(kind, node->matches != NULL);
    return mix_frames(kind, node->frames, node->frame_count);
}

/* What a row shows of a node: the names of its own frames, and the last one's line. */
static guint hash_label(const void *pointer) {
    const TaskNode *node = pointer;
    uint64_t hash = node->frame_count ? node->frames[node->frame_count - 1]->position.line : 0;
    for (uint32_t i = node->inherited; i < node->frame_count; i++) {
        const char *function = node->frames[i]->function;
        hash = mix(hash, function ? g_str_hash(function) : 0);
    }
    return (guint)(hash ^ hash >> 32);
}

static void mark_ambiguous(const GPtrArray *siblings) {
    g_autoptr(GHashTable) by_label = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < siblings->len; i++) {
        TaskNode *node = siblings->pdata[i];
        void *label = GUINT_TO_POINTER(hash_label(node));
        TaskNode *same_label = g_hash_table_lookup(by_label, label);
        if (same_label) {
            same_label->is_ambiguous = node->is_ambiguous = true;
        }
        g_hash_table_insert(by_label, label, node);
    }
}

static int most_numerous_first(const void *left, const void *right) {
    return compare_numbers((*(TaskNode *const *)right)->count, (*(TaskNode *const *)left)->count);
}

static void add_children(TaskTree *tree, TaskNode *node, const Chain *chains, size_t count);

static void take_group(TaskNode *node, const Chain *chain) {
    const TaskGroup *group = chain->group;
    node->group = group;
    node->frames = chain->frames;
    node->frame_count = chain->length;
    node->matches = chain->matches;
    node->count = node->matches ? node->matches->count : group->count;
    node->bytes = node->matches ? 0 : group->bytes;
    node->count_change = group->compared && !node->matches ? group->count_change : 0;
    node->identity = identity_of(node);
}

static const TaskMatches *matches_of(const TaskTree *tree, const TaskGroup *group) {
    return g_hash_table_lookup(tree->matches, GUINT_TO_POINTER(group->index));
}

static void add_branches(TaskTree *tree, TaskNode *task) {
    task->children = g_ptr_array_new();
    for (uint32_t i = 0; i < task->group->branch_count; i++) {
        Chain chain = chain_of(tree->arena, &task->group->branches[i]);
        chain.matches = task->matches ? matches_of(tree, chain.group) : NULL;
        if (chain.matches || !task->matches) {
            TaskNode *node = arena_array(tree->arena, TaskNode, 1);
            *node = (TaskNode){.parent = task, .is_branch = true, .depth = task->depth + 1};
            take_group(node, &chain);
            g_ptr_array_add(task->children, node);
        }
    }
    mark_ambiguous(task->children);
}

static TaskNode *node_for(TaskTree *tree, TaskNode *parent, const Chain *chains, size_t count) {
    TaskNode *node = arena_array(tree->arena, TaskNode, 1);
    node->parent = parent == tree->top ? NULL : parent;
    node->depth = parent->depth + 1;
    node->frames = chains->frames;
    node->inherited = parent->frame_count;
    if (count == 1) {
        take_group(node, chains);
        add_branches(tree, node);
    } else {
        node->frame_count = shared_length(chains, &chains[count - 1], node->inherited);
        add_children(tree, node, chains, count);
        node->identity = identity_of(node);
    }
    return node;
}

/* The chains are sorted, so those that go on alike stand together. */
static void add_children(TaskTree *tree, TaskNode *node, const Chain *chains, size_t count) {
    node->children = g_ptr_array_new_with_free_func(node_clear);
    uint32_t known = node->frame_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        end++;
        while (end < count && node->depth < TASK_TREE_DEPTH_LIMIT &&
               shared_length(&chains[first], &chains[end], known) > known) {
            end++;
        }
        TaskNode *child = node_for(tree, node, &chains[first], end - first);
        node->count += child->count;
        node->bytes += child->bytes;
        node->count_change += child->count_change;
        g_ptr_array_add(node->children, child);
    }
    g_ptr_array_sort(node->children, most_numerous_first);
    mark_ambiguous(node->children);
}

static void number_rows_below(TaskTree *tree, const TaskNode *parent) {
    for (guint i = 0; i < parent->children->len; i++) {
        TaskNode *node = parent->children->pdata[i];
        node->first_row = tree->row_count++;
        g_ptr_array_add(tree->shown, node);
        bool is_open = task_tree_is_open(tree, node);
        tree->row_count += node->group && is_open ? node->count : 0;
        if (node->children && (node->group || is_open)) {
            number_rows_below(tree, node);
        }
    }
}

static void number_rows(TaskTree *tree) {
    tree->row_count = 0;
    g_ptr_array_set_size(tree->shown, 0);
    number_rows_below(tree, tree->top);
}

static void *chain_key(const Chain *chain) {
    uint64_t kind = chain->group->state + hash_branches(chain->group);
    return GSIZE_TO_POINTER(mix_frames(kind, chain->frames, chain->length));
}

static const TaskGroup *vanished(Arena *arena, const TaskGroup *earlier) {
    TaskGroup group = {
        .index = UINT32_MAX,
        .state = earlier->state,
        .verified = true,
        .waits_on = earlier->waits_on,
        .frames = earlier->frames,
        .frame_count = earlier->frame_count,
        .compared = true,
        .count_change = -(int64_t)earlier->count,
    };
    return arena_copy(arena, &group, sizeof group);
}

static GArray *list_chains(Arena *arena, TaskListing listing, TaskListing earlier) {
    GArray *chains = g_array_sized_new(false, false, sizeof(Chain), listing.count);
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < listing.count; i++) {
        Chain chain = chain_of(arena, &listing.groups[i]);
        g_hash_table_add(present, chain_key(&chain));
        g_array_append_val(chains, chain);
    }
    for (uint32_t i = 0; i < earlier.count; i++) {
        Chain chain = chain_of(arena, &earlier.groups[i]);
        /* That a running task has moved on is no news. */
        if (chain.group->state != TASK_RUNNING &&
            !g_hash_table_contains(present, chain_key(&chain))) {
            chain.group = vanished(arena, chain.group);
            g_array_append_val(chains, chain);
        }
    }
    return chains;
}

void task_tree_set_groups(TaskTree *tree, TaskListing listing, TaskListing earlier,
                          const char *filter) {
    forget_groups(tree);
    tree->arena = arena_new();
    g_autoptr(GArray) chains = list_chains(tree->arena, listing, earlier);
    g_hash_table_remove_all(tree->matches);
    for (uint32_t i = 0; i < listing.match_count; i++) {
        const TaskMatches *matches = &listing.matches[i];
        g_hash_table_insert(tree->matches, GUINT_TO_POINTER(matches->group), (void *)matches);
    }
    for (guint i = chains->len; filter && i-- > 0;) {
        Chain *chain = &g_array_index(chains, Chain, i);
        if (!task_filter_names(filter, chain->group) &&
            !(chain->matches = matches_of(tree, chain->group))) {
            g_array_remove_index_fast(chains, i);
        }
    }
    g_array_sort(chains, compare_chains);
    tree->top = arena_array(tree->arena, TaskNode, 1);
    tree->top->depth = -1;
    add_children(tree, tree->top, (const Chain *)chains->data, chains->len);
    number_rows(tree);
}

uint64_t task_tree_total(const TaskTree *tree) {
    return tree->top->count;
}

/* The matches of a branch that each task has once would only repeat those of the tasks. */
static bool starts_closed(const TaskNode *node) {
    return node->group && (!node->matches || (node->is_branch && !task_node_repeats(node)));
}

bool task_node_repeats(const TaskNode *node) {
    return node->is_branch && node->group->count > node->parent->group->count;
}

bool task_tree_is_open(const TaskTree *tree, const TaskNode *node) {
    return g_hash_table_contains(tree->toggled, &node->identity) == starts_closed(node);
}

void task_tree_set_open(TaskTree *tree, const TaskNode *node, bool open) {
    if (open == starts_closed(node)) {
        g_hash_table_add(tree->toggled, g_memdup2(&node->identity, sizeof node->identity));
    } else {
        g_hash_table_remove(tree->toggled, &node->identity);
    }
    number_rows(tree);
}

uint64_t task_tree_row_count(const TaskTree *tree) {
    return tree->row_count;
}

TaskRow task_tree_row(const TaskTree *tree, uint64_t index) {
    TaskNode *const *nodes = (TaskNode *const *)tree->shown->pdata;
    guint low = 0;
    for (guint high = tree->shown->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        if (nodes[middle]->first_row <= index) {
            low = middle;
        } else {
            high = middle;
        }
    }
    uint64_t below = index - nodes[low]->first_row;
    uint32_t place = below > 0 ? (uint32_t)(below - 1) : 0;
    const TaskMatches *matches = nodes[low]->matches;
    return (TaskRow){nodes[low], below > 0, place, matches ? matches->instances[place] : place};
}

const TaskNode *task_tree_find(const TaskTree *tree, uint64_t identity) {
    for (guint i = 0; i < tree->shown->len; i++) {
        const TaskNode *node = tree->shown->pdata[i];
        if (node->identity == identity) {
            return node;
        }
    }
    return NULL;
}
