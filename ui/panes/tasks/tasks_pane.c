/* Every parked task, as a tree whose groups open to their instances. */
#include "panes/classes.h"
#include "panes/labels.h"
#include "panes/tasks/task_instances.h"
#include "panes/tasks/task_rows.h"
#include "program/expressions/expression.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <inttypes.h>

enum {
    SCAN_TEXT_BYTES = 128,
};

typedef struct {
    Pane pane;
    TaskTree *tree;
    Event *groups;  /* NULL until the first reply */
    Event *earlier; /* the last listing of an earlier stop; or NULL */
    TaskInstances *instances;
    GPtrArray *columns; /* their expressions */
    char *filter;       /* NULL for none */
    Event *matches;     /* of that filter among the columns, or of the last one; or NULL */
    bool searching;

    uint64_t asked_at; /* a stop's number; 0 to ask again */
    bool scanning;
    char scan_text[SCAN_TEXT_BYTES];

    /* The row that the user chose, to find it again at the next stop. */
    uint64_t chosen_identity;
    uint64_t chosen_offset;
} TasksPane;

static void init(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    const Options *options = pane->ui->options;
    self->tree = task_tree_new();
    self->instances = task_instances_new(pane);
    self->filter = g_strdup(options->task_filter);
    self->columns = g_ptr_array_new_with_free_func(g_free);
    for (char **column = options->task_columns; *column; column++) {
        g_ptr_array_add(self->columns, g_strdup(*column));
    }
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
    TaskListing listing = listing_of(self->groups);
    if (self->matches) {
        listing.matches = self->matches->page.task_matches;
        listing.match_count = self->matches->page.count;
    }
    task_instances_forget(self->instances);
    task_tree_set_groups(self->tree, listing, listing_of(earlier), self->filter);
    const TaskNode *node = task_tree_find(self->tree, self->chosen_identity);
    uint64_t offset =
        node && task_tree_is_open(self->tree, node) ? MIN(self->chosen_offset, node->count) : 0;
    list_set_cursor(&self->pane, node ? node->first_row + offset : 0);
}

/* The tree has to be built again after this. */
static void forget_matches(TasksPane *self) {
    requests_forget(self->pane.ui, &self->matches);
    g_clear_pointer(&self->matches, event_free);
    self->searching = false;
}

static void take_matches(G_GNUC_UNUSED void *owner, Event *reply, void *payload) {
    TasksPane *self = payload;
    forget_matches(self);
    self->matches = reply;
    build_tree(self);
}

/* One search at a time, so that typing does not queue one for each key. */
static void search_values(TasksPane *self) {
    if (self->filter && self->columns->len > 0 && is_current(self) && !self->groups->error &&
        !self->searching &&
        !(self->matches && g_str_equal(self->matches->request.text, self->filter))) {
        Request request = selection_request(self->pane.ui, REQUEST_TASK_MATCHES);
        request.text = self->filter;
        self->searching = true;
        requests_ask(self->pane.ui, &request, take_matches, &self->matches, self);
    }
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
    forget_matches(self);
    build_tree(self);
}

void tasks_pane_forget(Ui *ui) {
    TasksPane *self = (TasksPane *)ui_pane(ui, &tasks_pane_class);
    requests_forget(ui, self);
    g_clear_pointer(&self->groups, event_free);
    g_clear_pointer(&self->earlier, event_free);
    forget_matches(self);
    build_tree(self);
}

static void scan(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    self->asked_at = pane->ui->run->stop_number;
    self->scanning = pane->ui->run->state == RUN_STOPPED;
    self->searching = false;
    requests_forget(pane->ui, pane);
    requests_forget(pane->ui, &self->matches);
    if (self->scanning) {
        Request request = selection_request(pane->ui, REQUEST_TASK_GROUPS);
        request.count = G_MAXINT32;
        requests_ask(pane->ui, &request, take_groups, pane, NULL);
    }
}

static bool has_failed(const Pane *pane) {
    const TasksPane *self = (const TasksPane *)pane;
    return is_current(self) && !self->scanning && !self->searching &&
           (self->groups->error || (self->matches && self->matches->error));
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
    } else if (pane->visible && !self->scanning) {
        search_values(self);
    }
}

static size_t row_count(Pane *pane) {
    return run_has_program(pane->ui) ? task_tree_row_count(((TasksPane *)pane)->tree) : 0;
}

static const char *describe_scan(TasksPane *self) {
    const Event *progress = self->pane.ui->run->progress;
    if (!progress || !progress->total) {
        return progress ? progress->text : self->scanning ? "Looking for tasks..." : "Searching...";
    }
    g_snprintf(self->scan_text, sizeof self->scan_text, "%s: %" PRIu64 "%%", progress->text,
               progress->done * 100 / progress->total);
    return self->scan_text;
}

static const char *empty_text(TasksPane *self) {
    if (self->scanning || self->searching) {
        return describe_scan(self);
    }
    if (self->matches && self->matches->error) {
        return self->matches->error;
    }
    bool all_filtered = self->groups && self->groups->page.count > 0;
    return label_why_empty(&self->pane, self->groups,
                           all_filtered ? "No task matches the filter."
                                        : "No parked task was found.");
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
        task_instances_draw(self->instances, item, row);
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
    for (guint i = 0; i < self->columns->len; i++) {
        row_printf(row, ROLE_DIM, " | %s", (const char *)self->columns->pdata[i]);
    }
}

static void draw_footer(Pane *pane, Row *row) {
    TasksPane *self = (TasksPane *)pane;
    if (self->scanning || self->searching) {
        row_printf(row, ROLE_WARNING, "%s%s%s cancels", row_count(pane) ? describe_scan(self) : "",
                   row_count(pane) ? "  " : "", ui_key_for(pane->ui, "cancel"));
    } else if (has_failed(pane)) {
        row_add(row, ROLE_WARNING, self->groups->error ? NULL : "the values were not searched; ");
        label_add_key(row, pane, "tasks-scan", "scans again");
    } else if (pane->cursor < row_count(pane)) {
        TaskRow item = task_tree_row(self->tree, pane->cursor);
        if (item.node->group &&
            !task_instances_draw_values(self->instances, item, self->columns, row)) {
            task_rows_draw_details(item.node->group, row);
        }
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    TasksPane *self = (TasksPane *)pane;
    if (is_current(self) && row_count(pane) > 0) {
        task_instances_ask(self->instances, self->tree,
                           self->matches ? self->matches->request.text : NULL);
    }
    task_instances_measure(self->instances, self->tree);
    draw_title(pane, &labels->title);
    draw_footer(pane, &labels->footer);
    labels->empty_text = empty_text(self);
}

static const TaskNode *first_group(const TaskNode *node) {
    while (!node->group) {
        node = node->children->pdata[0];
    }
    return node;
}

static const TaskNode *open_group_at_cursor(TasksPane *self) {
    const TaskNode *node = task_tree_row(self->tree, self->pane.cursor).node;
    for (; !node->group; node = node->children->pdata[0]) {
        task_tree_set_open(self->tree, node, true);
    }
    task_tree_set_open(self->tree, node, true);
    return node;
}

/* A row that stands for many tasks shows the first of them. */
static void select_row(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    TaskRow item = task_tree_row(self->tree, pane->cursor);
    self->chosen_identity = item.node->identity;
    self->chosen_offset = pane->cursor - item.node->first_row;
    const TaskNode *node = first_group(item.node);
    uint32_t instance = node->matches ? node->matches->instances[item.place] : item.place;
    if (is_current(self) && node->count > 0) {
        selection_choose_stack(pane->ui, (StackRef){0, node->group->index, instance});
    }
}

/* Round the instances of the group at the cursor, also while another pane has the focus. */
static void step_task(Pane *pane, int step) {
    TasksPane *self = (TasksPane *)pane;
    if (!pane->open || !is_current(self) || pane->cursor >= row_count(pane)) {
        messages_error(pane->ui, "choose a task in their list first: %s",
                       ui_key_for(pane->ui, "tasks"));
        return;
    }
    TaskRow item = task_tree_row(self->tree, pane->cursor);
    const TaskNode *node = open_group_at_cursor(self);
    if (node->count > 0) {
        /* A group's own row has shown its first. */
        bool is_shown = item.is_instance || !selection_frame(pane->ui).stack.thread;
        uint64_t place = (item.place + node->count + (uint64_t)(is_shown ? step : 0)) % node->count;
        list_move_to(pane, node->first_row + 1 + place);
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
    if (!self->filter) {
        forget_matches(self);
    }
    build_tree(self);
}

static void clear_filter(Pane *pane) {
    set_filter(pane, "");
}

static void ask_for_filter(Pane *pane) {
    prompt_open(pane, &(PromptSpec){
                          .label = "only tasks with this function, file or value (Esc for all): ",
                          .initial = ((TasksPane *)pane)->filter,
                          .history = "task filter",
                          .accept = set_filter,
                          .changed = set_filter,
                          .cancel = clear_filter,
                      });
}

static void send_columns(TasksPane *self) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < self->columns->len; i++) {
        g_string_append_printf(lines, "%s%s", i ? "\n" : "", (const char *)self->columns->pdata[i]);
    }
    requests_send(self->pane.ui, &(Request){.kind = REQUEST_TASK_COLUMNS, .text = lines->str},
                  NULL);
    forget_matches(self);
    build_tree(self);
}

static void add_column(Pane *pane, const char *text) {
    TasksPane *self = (TasksPane *)pane;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    if (!*text) {
        return;
    }
    if (!expression_parse(arena, text, &error)) {
        messages_error(pane->ui, "%s", error->message);
        return;
    }
    /* Only instances have values, so a closed group would show no change. */
    if (pane->cursor < row_count(pane)) {
        open_group_at_cursor(self);
    }
    g_ptr_array_add(self->columns, g_strdup(text));
    send_columns(self);
}

static void ask_for_column(Pane *pane) {
    prompt_open(
        pane,
        &(PromptSpec){.label = "show for each task: ", .history = "watch", .accept = add_column});
}

static void remove_column(Pane *pane) {
    TasksPane *self = (TasksPane *)pane;
    if (self->columns->len == 0) {
        messages_error(pane->ui, "there is no column; %s adds one",
                       ui_key_for(pane->ui, "tasks-column"));
        return;
    }
    g_ptr_array_remove_index(self->columns, self->columns->len - 1);
    send_columns(self);
}

static const Action actions[] = {
    {"tasks-filter", "&", "filter by function, file or a column's value", ask_for_filter, "filter"},
    {"tasks-column", "|", "add a column: an expression's value in each task", ask_for_column,
     "column"},
    {"tasks-remove-column", "- Delete", "remove the last column", remove_column},
    {"next-task", ")", "select the group's next task, in the same frame", .anywhere = true,
     .run_with = step_task, .argument = 1},
    {"previous-task", "(", "select the group's previous task, in the same frame", .anywhere = true,
     .run_with = step_task, .argument = -1},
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
    .shrinks = true,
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
