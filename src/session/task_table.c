#include "session/task_table.h"

#include "session/task_values.h"
#include "tasks/branches.h"

enum {
    BRANCHES_ASKED = 8, /* for a wait that tells tasks apart */
    INSTANCES_BETWEEN_REPORTS = 256,
};

struct TaskTable {
    Session *session;
    TaskForest *forest;
    WaitGraph *graph;
    TaskValues *values;
    uint32_t column_count;

    char *filter;        /* the last that was sought */
    GArray *matches;     /* TaskMatches */
    GHashTable *matched; /* by group: a GArray of the instances that match */
};

TaskTable *task_table_new(Session *session, TaskForest *forest, WaitGraph *graph,
                          char *const *columns) {
    TaskTable *table = g_new(TaskTable, 1);
    *table = (TaskTable){
        session,
        forest,
        graph,
        task_values_new(session, forest, graph, columns),
        g_strv_length((char **)columns),
        .matches = g_array_new(false, false, sizeof(TaskMatches)),
        .matched = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    return table;
}

void task_table_free(TaskTable *table) {
    task_values_free(table->values);
    g_free(table->filter);
    g_array_unref(table->matches);
    g_hash_table_unref(table->matched);
    g_free(table);
}

static LogicalFrame leaf_at(const TaskTable *table, uint32_t group, uint32_t instance) {
    const TaskList *list = task_forest_list(table->forest, &(uint32_t){0});
    TaskFrameId leaf = task_forest_leaf(table->forest, group, instance);
    LogicalFrame frame = task_list_site(list, leaf)->model;
    frame.address = task_list_frame(list, leaf)->address;
    return frame;
}

/* All is empty for a task that is no fiber. */
static const Fiber *fiber_at(const TaskTable *table, uint32_t group, uint32_t instance) {
    static const Fiber none = {0};
    LogicalFrame frame = leaf_at(table, group, instance);
    return (frame.in_fiber ? fiber_set_owner(context_fibers(table->session->context), &frame)
                           : NULL)
               ?: &none;
}

static const char *name_at(const TaskTable *table, uint32_t group, uint32_t instance) {
    LogicalFrame leaf = leaf_at(table, group, instance);
    return leaf.decoder && leaf.decoder->class->task_name
               ? leaf.decoder->class->task_name(leaf.decoder, &leaf)
               : fiber_at(table, group, instance)->name;
}

static const Wait *wait_of(const TaskTable *table, uint32_t group, uint32_t instance) {
    return wait_graph_wait_of(table->graph, &(StackRef){0, group, instance});
}

TaskGroup task_table_group(TaskTable *table, Arena *arena, uint32_t index) {
    TaskGroup group = task_forest_group(table->forest, arena, index);
    group.wait = wait_of(table, index, 0);
    /* What a library's fork waits for, like any unknown object, only ties its branches together. */
    if (group.branch_count > 0 && group.wait &&
        (group.frames[0].hidden_count > 0 || group.wait->kind == WAIT_OTHER)) {
        group.wait = NULL;
    }
    group.name = name_at(table, index, 0);
    group.spawned_at = fiber_at(table, index, 0)->spawned_at;
    for (uint32_t i = 0; i < group.branch_count; i++) {
        group.branches[i].wait = wait_of(table, group.branches[i].index, 0);
    }
    return group;
}

/* Of the waits of a task's branches, one on a descriptor says most about who it is. */
static void describe_branches(const TaskTable *table, uint32_t group, TaskInstance *task) {
    for (uint32_t i = 0; i < branches_count(table->forest, group); i++) {
        InstanceRange range = branches_of_task(table->forest, group + 1 + i, task->task);
        task->branch_count += range.end - range.first;
        bool is_settled = i >= BRANCHES_ASKED || (task->wait && task->wait->descriptor);
        const Wait *wait = is_settled ? NULL : wait_of(table, group + 1 + i, range.first);
        task->wait = wait && (!task->wait || wait->descriptor) ? wait : task->wait;
    }
}

static void add_instance(TaskTable *table, uint32_t group, uint32_t index, GArray *instances) {
    task_forest_instances(table->forest, group, index, 1, instances);
    TaskInstance *instance = &g_array_index(instances, TaskInstance, instances->len - 1);
    instance->task = branches_task_of(table->forest, group, index);
    instance->name = name_at(table, group, index);
    instance->values = task_values_of(table->values, group, index);
    instance->value_count = table->column_count;
    if (branches_count(table->forest, group) > 0) {
        describe_branches(table, group, instance);
    } else {
        instance->wait = wait_of(table, group, index);
    }
}

typedef struct {
    TaskTable *table;
    uint64_t done;
    uint64_t total;
    bool is_cancelled;
} Search;

static bool has_text(Search *search, uint32_t group, uint32_t instance) {
    TaskTable *table = search->table;
    if (++search->done % INSTANCES_BETWEEN_REPORTS == 0) {
        search->is_cancelled = !progress_report(context_progress(table->session->context),
                                                "searching values", search->done, search->total);
    }
    return !search->is_cancelled && task_values_have(table->values, group, instance, table->filter);
}

static void add_match(TaskTable *table, uint32_t group, uint32_t instance) {
    GArray *matched = g_hash_table_lookup(table->matched, GUINT_TO_POINTER(group));
    if (!matched) {
        matched = g_array_new(false, false, sizeof(uint32_t));
        g_hash_table_insert(table->matched, GUINT_TO_POINTER(group), matched);
    }
    g_array_append_val(matched, instance);
}

/* Where a task has several of a branch, as in a `join_all`, its own row cannot speak for each. */
static bool is_repeated(const TaskTable *table, uint32_t group, uint32_t branch) {
    return task_forest_group_size(table->forest, branch) >
           task_forest_group_size(table->forest, group);
}

static void search_task(Search *search, uint32_t group, uint32_t task) {
    TaskTable *table = search->table;
    uint32_t last = group + branches_count(table->forest, group);
    bool matches = has_text(search, group, task);
    for (uint32_t branch = group + 1; branch <= last; branch++) {
        InstanceRange range = is_repeated(table, group, branch)
                                  ? branches_of_task(table->forest, branch, task)
                                  : (InstanceRange){0};
        for (uint32_t i = range.first; i < range.end; i++) {
            if (has_text(search, branch, i)) {
                add_match(table, branch, i);
                matches = true;
            }
        }
    }
    for (uint32_t each = group; matches && each <= last; each++) {
        if (!is_repeated(table, group, each)) {
            add_match(table, each, task);
        }
    }
}

static uint64_t count_searched(const TaskTable *table, uint32_t group) {
    uint64_t count = task_forest_group_size(table->forest, group);
    for (uint32_t i = 1; i <= branches_count(table->forest, group); i++) {
        count += is_repeated(table, group, group + i)
                     ? task_forest_group_size(table->forest, group + i)
                     : 0;
    }
    return count;
}

static void list_match(void *group, void *instances, void *matches) {
    const GArray *found = instances;
    TaskMatches match = {GPOINTER_TO_UINT(group), found->len, (const uint32_t *)found->data};
    g_array_append_val((GArray *)matches, match);
}

const GArray *task_table_matches(TaskTable *table, const char *filter) {
    if (table->column_count == 0 || g_strcmp0(filter, table->filter) == 0) {
        return table->matches;
    }
    g_free(table->filter);
    table->filter = g_strdup(filter);
    g_array_set_size(table->matches, 0);
    g_hash_table_remove_all(table->matched);
    const GArray *groups = branches_task_groups(table->forest);
    Search search = {table};
    for (guint i = 0; i < groups->len; i++) {
        search.total += count_searched(table, g_array_index(groups, uint32_t, i));
    }
    for (guint i = 0; i < groups->len; i++) {
        uint32_t group = g_array_index(groups, uint32_t, i);
        uint32_t count = task_forest_group_size(table->forest, group);
        for (uint32_t task = 0; task < count && !search.is_cancelled; task++) {
            search_task(&search, group, task);
        }
    }
    g_hash_table_foreach(table->matched, list_match, table->matches);
    return table->matches;
}

bool task_table_instances(TaskTable *table, uint32_t group, const char *filter, uint32_t first,
                          uint32_t count, GArray *instances) {
    const GArray *matched = NULL;
    uint32_t total = task_forest_group_size(table->forest, group);
    if (filter) {
        task_table_matches(table, filter);
        matched = g_hash_table_lookup(table->matched, GUINT_TO_POINTER(group));
        total = matched ? matched->len : 0;
    }
    uint64_t end = MIN((uint64_t)first + count, total);
    Progress *progress = context_progress(table->session->context);
    for (uint32_t i = first; i < end && !progress_cancelled(progress); i++) {
        if ((i - first) % INSTANCES_BETWEEN_REPORTS == INSTANCES_BETWEEN_REPORTS - 1) {
            progress_report(progress, "reading tasks", i - first, end - first);
        }
        add_instance(table, group, matched ? g_array_index(matched, uint32_t, i) : i, instances);
    }
    return end == total;
}
