/* Every parked task, as a tree whose groups open to their instances. */
#include "panes/classes.h"
#include "panes/labels.h"
#include "panes/tasks/task_rows.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <inttypes.h>

enum {
    INSTANCE_PAGE_SIZE = 256,
    INSTANCE_PAGE_LIMIT = 256, /* pages kept */
    SCAN_TEXT_BYTES = 128,
};

typedef struct {
    Pane pane;
    TaskTree *tree;
    Event *groups;         /* NULL until the first reply */
    Event *earlier;        /* the last listing of an earlier stop; or NULL */
    GHashTable *instances; /* page_key -> Event, or NULL while it is asked for */
    char *filter;          /* NULL for none */

    uint64_t asked_at; /* a stop's number; 0 to ask again */
    bool scanning;
    char scan_text[SCAN_TEXT_BYTES];

    /* The row that the user chose, to find it again at the next stop. */
    uint64_t chosen_identity;
    uint64_t chosen_offset;
} TasksPane;

static void free_page(void *page) {
    if (page) {
        event_free(page);
    }
}

static void init(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    self->tree = task_tree_new();
    self->instances = g_hash_table_new_full(NULL, NULL, NULL, free_page);
}

/* Whether the listing is of this stop; only then do its numbers lead to tasks. */
static bool is_current(const TasksPane *self) {
    return self->groups && self->groups->stop_number == self->pane.ui->run->stop_number;
}

static TaskListing listing_of(const Event *reply) {
    return reply ? (TaskListing){reply->page.task_groups, reply->page.count} : (TaskListing){0};
}

static void build_tree(TasksPane *self) {
    const Event *earlier = self->groups && !self->groups->error ? self->earlier : NULL;
    task_tree_set_groups(self->tree, listing_of(self->groups), listing_of(earlier), self->filter);
    const TaskNode *node = task_tree_find(self->tree, self->chosen_identity);
    uint64_t offset =
        node && task_tree_is_open(self->tree, node) ? MIN(self->chosen_offset, node->count) : 0;
    list_set_cursor(&self->pane, node ? node->first_row + offset : 0);
}

static void take_groups(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    TasksPane *self = owner;
    g_autoptr(Event) old = self->groups;
    if (old && !old->error && old->stop_number < self->pane.ui->run->resumed_at) {
        g_clear_pointer(&self->earlier, event_free);
        self->earlier = g_steal_pointer(&old);
    }
    self->groups = reply;
    self->scanning = false;
    g_hash_table_remove_all(self->instances);
    build_tree(self);
}

void tasks_pane_forget(Ui *ui) {
    TasksPane *self = (TasksPane *)ui_pane(ui, &tasks_pane_class);
    requests_forget(ui, self);
    g_clear_pointer(&self->groups, event_free);
    g_clear_pointer(&self->earlier, event_free);
    build_tree(self);
}

static void scan(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    self->asked_at = pane->ui->run->stop_number;
    self->scanning = pane->ui->run->state == RUN_STOPPED;
    requests_forget(pane->ui, pane);
    if (self->scanning) {
        Request request = selection_request(pane->ui, REQUEST_TASK_GROUPS);
        request.count = G_MAXINT32;
        requests_ask(pane->ui, &request, take_groups, pane, NULL);
    }
}

static bool has_failed(const Pane *pane) {
    const TasksPane *self = (const TasksPane *)pane;
    return is_current(self) && self->groups->error && !self->scanning;
}

static void scan_again(Pane *pane) {
    ((TasksPane *)pane)->asked_at = 0;
}

static void update(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    bool has_asked = self->asked_at == pane->ui->run->stop_number;
    if (!pane->open && (self->scanning || has_failed(pane))) {
        if (self->scanning && has_asked) {
            requests_cancel(pane->ui);
        }
        scan_again(pane);
    } else if (pane->visible && !has_asked && selection_is_read(pane->ui)) {
        scan(pane);
    }
}

static size_t row_count(Pane *pane) {
    return run_has_program(pane->ui) ? task_tree_row_count(((TasksPane *)pane)->tree) : 0;
}

static const char *describe_scan(TasksPane *self) {
    const Event *progress = self->pane.ui->run->progress;
    if (!progress || !progress->total) {
        return progress ? progress->text : "Looking for tasks...";
    }
    g_snprintf(self->scan_text, sizeof self->scan_text, "%s: %" PRIu64 "%%", progress->text,
               progress->done * 100 / progress->total);
    return self->scan_text;
}

static const char *empty_text(TasksPane *self) {
    if (self->scanning) {
        return describe_scan(self);
    }
    bool all_filtered = self->groups && self->groups->page.count > 0;
    return label_why_empty(&self->pane, self->groups,
                           all_filtered ? "No task matches the filter."
                                        : "No parked task was found.");
}

static void take_instances(void *owner, Event *reply, void *key) {
    g_hash_table_insert(((TasksPane *)owner)->instances, key, reply);
}

static uint32_t page_start(TaskRow item) {
    return item.instance - item.instance % INSTANCE_PAGE_SIZE;
}

static void *page_key(TaskRow item) {
    return GSIZE_TO_POINTER((gsize)item.node->group->index << 32 | page_start(item));
}

static void ask_for_page_of(TasksPane *self, TaskRow item) {
    void *key = page_key(item);
    if (g_hash_table_contains(self->instances, key)) {
        return;
    }
    if (g_hash_table_size(self->instances) >= INSTANCE_PAGE_LIMIT) {
        g_hash_table_remove_all(self->instances);
    }
    g_hash_table_insert(self->instances, key, NULL);
    Request request = selection_request(self->pane.ui, REQUEST_TASK_INSTANCES);
    request.frame = (FrameRef){.stack.task_group = item.node->group->index};
    request.first = page_start(item);
    request.count = INSTANCE_PAGE_SIZE;
    requests_ask(self->pane.ui, &request, take_instances, self, key);
}

static void ask_for_instances_in_view(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    size_t end = MIN(pane->top + (size_t)pane->height, row_count(pane));
    for (size_t index = pane->top; index < end && is_current(self); index++) {
        TaskRow item = task_tree_row(self->tree, index);
        if (item.is_instance) {
            ask_for_page_of(self, item);
        }
    }
}

/* NULL until its page has come. */
static const TaskInstance *instance_of(const TasksPane *self, TaskRow item) {
    const Event *reply = g_hash_table_lookup(self->instances, page_key(item));
    uint32_t at = item.instance - page_start(item);
    return reply && at < reply->page.count ? &reply->page.task_instances[at] : NULL;
}

static void draw_instance(const TasksPane *self, TaskRow item, Row *row) {
    const Pane *pane = &self->pane;
    const TaskInstance *instance = instance_of(self, item);
    row_add_fold_mark(row, item.node->depth + 1, FOLD_NONE);
    row_printf(row, label_role(pane, ROLE_NUMBER), "#%u", item.instance + 1);
    if (!instance) {
        return;
    }
    row_printf(row, label_role(pane, ROLE_ADDRESS), "  0x%" PRIx64, instance->address);
    if (instance->name) {
        row_printf(row, label_role(pane, ROLE_STRING), "  %s", instance->name);
    }
    if (item.node->group->compared) {
        row_add(row, label_role(pane, instance->unmoved ? ROLE_WAITING : ROLE_CHANGED),
                instance->unmoved ? "  unmoved" : "  new here");
    }
    label_add_wait(row, pane, "  on ", instance->wait);
}

static bool is_selected(const TasksPane *self, TaskRow item) {
    StackRef stack = selection_frame(self->pane.ui).stack;
    if (stack.thread || !is_current(self) || !item.node->group ||
        item.node->group->index != stack.task_group) {
        return false;
    }
    return item.is_instance ? item.instance == stack.task_instance
                            : !task_tree_is_open(self->tree, item.node);
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    TasksPane *self = (TasksPane *)pane;
    TaskRow item = task_tree_row(self->tree, index);
    if (is_selected(self, item)) {
        row_glyph(row, ROLE_TEXT, GLYPH_SELECTED);
    }
    row_pad_to(row, 1);
    if (item.is_instance) {
        draw_instance(self, item, row);
    } else {
        FoldMark mark = task_tree_is_open(self->tree, item.node) ? FOLD_OPEN : FOLD_CLOSED;
        bool has_vanished = item.node->group && item.node->count == 0;
        row_add_fold_mark(row, item.node->depth, has_vanished ? FOLD_NONE : mark);
        task_rows_draw_node(pane, item.node, row);
    }
}

static void draw_title(Pane *pane, Row *row) {
    TasksPane *self = (TasksPane *)pane;
    if (row_count(pane) > 0) {
        g_autofree char *total = label_count(task_tree_total(self->tree));
        row_printf(row, ROLE_DIM, " %s%s", total, is_current(self) ? "" : " at an earlier stop");
    }
    if (is_current(self) && self->groups->page.hidden_count > 0) {
        row_printf(row, ROLE_DIM, " (%u unverified frames hidden: %s)",
                   self->groups->page.hidden_count, ui_key_for(pane->ui, "detail"));
    }
    if (self->filter) {
        row_printf(row, ROLE_WARNING, " matching '%s'", self->filter);
    }
}

static void draw_footer(Pane *pane, Row *row) {
    TasksPane *self = (TasksPane *)pane;
    if (self->scanning) {
        row_printf(row, ROLE_WARNING, "%s%s%s cancels", row_count(pane) ? describe_scan(self) : "",
                   row_count(pane) ? "  " : "", ui_key_for(pane->ui, "cancel"));
    } else if (has_failed(pane)) {
        label_add_key(row, pane, "tasks-scan", "scans again");
    } else if (pane->cursor < row_count(pane)) {
        const TaskGroup *group = task_tree_row(self->tree, pane->cursor).node->group;
        if (group) {
            task_rows_draw_details(group, row);
        }
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    ask_for_instances_in_view(pane);
    draw_title(pane, &labels->title);
    draw_footer(pane, &labels->footer);
    labels->empty_text = empty_text((TasksPane *)pane);
}

/* A row that stands for many tasks shows the first of them. */
static void select_row(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    TaskRow item = task_tree_row(self->tree, pane->cursor);
    self->chosen_identity = item.node->identity;
    self->chosen_offset = pane->cursor - item.node->first_row;
    const TaskNode *node = item.node;
    while (!node->group) {
        node = node->children->pdata[0];
    }
    if (is_current(self) && node->count > 0) {
        selection_choose_stack(
            pane->ui, (StackRef){.task_group = node->group->index, .task_instance = item.instance});
    }
}

static void set_open(Pane *pane, bool open) {
    TasksPane *self = (TasksPane *)pane;
    const TaskNode *node = task_tree_row(self->tree, pane->cursor).node;
    if (open != task_tree_is_open(self->tree, node)) {
        task_tree_set_open(self->tree, node, open);
    } else if (!open && node->parent) {
        node = node->parent;
    } else {
        return;
    }
    list_move_to(pane, node->first_row);
}

static void activate(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    TaskRow item = task_tree_row(self->tree, pane->cursor);
    if (item.is_instance) {
        select_row(pane);
    } else {
        set_open(pane, !task_tree_is_open(self->tree, item.node));
    }
}

static void run_until_resumed(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    if (pane->cursor >= row_count(pane) || !is_current(self) ||
        task_tree_row(self->tree, pane->cursor).node->count == 0) {
        messages_error(pane->ui, "the cursor is on no task of this stop");
        return;
    }
    select_row(pane);
    Request request = selection_request(pane->ui, REQUEST_MOVE);
    request.motion = MOTION_AWAIT_RESUME;
    requests_send(pane->ui, &request, NULL);
}

static void set_filter(Pane *pane, const char *text) {
    TasksPane *self = (TasksPane *)pane;
    g_autofree char *filter = g_strstrip(g_strdup(text));
    g_free(self->filter);
    self->filter = *filter ? g_steal_pointer(&filter) : NULL;
    build_tree(self);
}

static void clear_filter(Pane *pane) {
    set_filter(pane, "");
}

static void ask_for_filter(Pane *pane) {
    prompt_open(pane, &(PromptSpec){
                          .label = "only tasks in this function or file (Esc for all): ",
                          .initial = ((TasksPane *)pane)->filter,
                          .history = "task filter",
                          .accept = set_filter,
                          .changed = set_filter,
                          .cancel = clear_filter,
                      });
}

static const Action actions[] = {
    {"tasks-filter", "&", "filter by function or file", ask_for_filter, "filter"},
    {"tasks-run-to", "u C", "run until this task resumes", run_until_resumed, "run to it", CAN_RUN},
    {"tasks-scan", "Ctrl-R", "scan again after a cancelled scan", scan_again, "scan",
     .hint_applies = has_failed},
    {NULL},
};

const PaneClass tasks_pane_class = {
    .name = "tasks",
    .title = "Tasks",
    .place = PLACE_BOTTOM,
    .size = sizeof(TasksPane),
    .keys = "a",
    .help = "all parked tasks, by who awaits whom",
    .hint = "tasks",
    .needs = CAN_LIST_TASKS,
    .actions = actions,
    .fits_rows = true,
    .init = init,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
    .select = select_row,
    .activate = activate,
    .set_open = set_open,
};
