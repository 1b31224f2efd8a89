#include "panes/tasks/task_instances.h"

#include "draw/fit.h"
#include "panes/labels.h"
#include "state/requests.h"
#include "state/selection.h"

#include <inttypes.h>

enum {
    PAGE_SIZE = 64,
    PAGE_LIMIT = 1024,  /* pages kept */
    LEAD_COLUMNS = 32,  /* about what a row has before its values */
    COLUMN_MINIMUM = 8, /* however many there are */
    FUNCTION_COLUMNS = 24,
};

struct TaskInstances {
    Pane *pane;
    GHashTable *pages; /* page_key -> Event, or NULL while it is asked for */
    GArray *widths;    /* int, for each column */
    int number_width;
};

static void free_page(void *page) {
    event_free(page);
}

TaskInstances *task_instances_new(Pane *pane) {
    TaskInstances *instances = g_new(TaskInstances, 1);
    *instances = (TaskInstances){pane, g_hash_table_new_full(NULL, NULL, NULL, free_page),
                                 g_array_new(false, true, sizeof(int))};
    return instances;
}

void task_instances_forget(TaskInstances *instances) {
    requests_forget(instances->pane->ui, instances);
    g_hash_table_remove_all(instances->pages);
}

static void take_page(void *owner, Event *reply, void *key) {
    g_hash_table_insert(((TaskInstances *)owner)->pages, key, reply);
}

static uint32_t page_start(TaskRow item) {
    return item.place - item.place % PAGE_SIZE;
}

static void *page_key(TaskRow item) {
    return GSIZE_TO_POINTER((gsize)item.node->group->index << 32 | page_start(item));
}

static void ask_for_page_of(TaskInstances *instances, TaskRow item, const char *filter) {
    void *key = page_key(item);
    if (g_hash_table_contains(instances->pages, key)) {
        return;
    }
    if (g_hash_table_size(instances->pages) >= PAGE_LIMIT) {
        g_hash_table_remove_all(instances->pages);
    }
    g_hash_table_insert(instances->pages, key, NULL);
    Request request = selection_request(instances->pane->ui, REQUEST_TASK_INSTANCES);
    request.frame = (FrameRef){.stack.task_group = item.node->group->index};
    request.first = page_start(item);
    request.count = PAGE_SIZE;
    request.text = item.node->matches ? filter : NULL;
    requests_ask(instances->pane->ui, &request, take_page, instances, key);
}

static size_t end_of_view(const Pane *pane, const TaskTree *tree) {
    return MIN(pane->top + (size_t)pane->height, task_tree_row_count(tree));
}

void task_instances_ask(TaskInstances *instances, const TaskTree *tree, const char *filter) {
    for (size_t index = instances->pane->top; index < end_of_view(instances->pane, tree); index++) {
        TaskRow item = task_tree_row(tree, index);
        if (item.is_instance) {
            ask_for_page_of(instances, item, filter);
        }
    }
}

/* NULL until its page has come. */
static const TaskInstance *instance_of(const TaskInstances *instances, TaskRow item) {
    const Event *reply =
        item.is_instance ? g_hash_table_lookup(instances->pages, page_key(item)) : NULL;
    uint32_t at = item.place - page_start(item);
    return reply && at < reply->page.count ? &reply->page.task_instances[at] : NULL;
}

static int *widest_of(GArray *widths) {
    int *widest = &g_array_index(widths, int, 0);
    for (guint i = 1; i < widths->len; i++) {
        widest = g_array_index(widths, int, i) > *widest ? &g_array_index(widths, int, i) : widest;
    }
    return widest;
}

void task_instances_measure(TaskInstances *instances, const TaskTree *tree) {
    const Pane *pane = instances->pane;
    GArray *widths = g_array_set_size(instances->widths, 0);
    instances->number_width = 0;
    for (size_t index = pane->top; index < end_of_view(pane, tree); index++) {
        const TaskInstance *instance = instance_of(instances, task_tree_row(tree, index));
        for (uint32_t i = 0; instance && i < instance->value_count; i++) {
            g_array_set_size(widths, MAX(widths->len, i + 1));
            int *width = &g_array_index(widths, int, i);
            *width = CLAMP(row_measure(instance->values[i].text), *width, pane->width);
            instances->number_width =
                MAX(instances->number_width, g_snprintf(NULL, 0, "%u", instance->task + 1));
        }
    }
    int excess = LEAD_COLUMNS - pane->width;
    for (guint i = 0; i < widths->len; i++) {
        excess += g_array_index(widths, int, i) + 2;
    }
    for (; excess > 0 && widths->len > 0 && *widest_of(widths) > COLUMN_MINIMUM; excess--) {
        --*widest_of(widths);
    }
}

static Role role_of(const Pane *pane, const TaskValue *value) {
    return value->unavailable ? ROLE_DIM : label_role(pane, ROLE_TEXT);
}

static void draw_columns(const TaskInstances *instances, const TaskInstance *instance, Row *row) {
    for (uint32_t i = 0; i < instance->value_count; i++) {
        const TaskValue *value = &instance->values[i];
        row_add(row, ROLE_TEXT, "  ");
        if (row_is_searched(row) || i >= instances->widths->len) {
            row_add(row, role_of(instances->pane, value), value->text);
        } else {
            row_add_fitted(row, role_of(instances->pane, value), value->text,
                           g_array_index(instances->widths, int, i));
        }
    }
}

void task_instances_draw(const TaskInstances *instances, TaskRow item, Row *row) {
    const Pane *pane = instances->pane;
    const TaskInstance *instance = instance_of(instances, item);
    row_add_fold_mark(row, item.node->depth + 1, FOLD_NONE);
    /* A branch has the number of its task, which only its page tells. */
    if (instance || !item.node->is_branch) {
        row_printf(row, label_role(pane, ROLE_NUMBER), "#%-*u", instances->number_width,
                   (instance ? instance->task : item.instance) + 1);
    }
    if (!instance) {
        return;
    }
    row_printf(row, label_role(pane, ROLE_ADDRESS), "  0x%" PRIx64, instance->address);
    draw_columns(instances, instance, row);
    if (instance->name) {
        row_printf(row, label_role(pane, ROLE_STRING), "  %s", instance->name);
    }
    if (item.node->group->compared) {
        row_add(row, label_role(pane, instance->unmoved ? ROLE_WAITING : ROLE_CHANGED),
                instance->unmoved ? "  unmoved" : "  new here");
    }
    if (instance->branch_count > 0) {
        g_autofree char *count = label_count(instance->branch_count);
        row_printf(row, ROLE_DIM, "  %s branches", count);
    }
    label_add_wait(row, pane, instance->branch_count ? ", one on " : "  on ", instance->wait);
}

bool task_instances_draw_values(const TaskInstances *instances, TaskRow item,
                                const GPtrArray *columns, Row *row) {
    const TaskInstance *instance = instance_of(instances, item);
    uint32_t count = instance ? MIN(instance->value_count, columns->len) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const TaskValue *value = &instance->values[i];
        row_printf(row, ROLE_DIM, "%s%s", i ? "; " : "", (const char *)columns->pdata[i]);
        if (value->function) {
            g_autofree char *function = short_name(value->function, FUNCTION_COLUMNS);
            row_printf(row, ROLE_DIM, " in %s", function);
        }
        row_add(row, ROLE_DIM, " = ");
        row_add(row, role_of(instances->pane, value), value->text);
    }
    return count > 0;
}
