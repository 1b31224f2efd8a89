/* Every thread's top logical frame, with identical stacks grouped and counted. */
#include "panes/classes.h"
#include "panes/labels.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/list.h"

#include <inttypes.h>

enum {
    IDENTITY_COLUMNS = 32,  /* the marks, then a count or an id, then a name */
    WAITING_NAME_SHARE = 5, /* of the width, for a function that is followed by its wait */
};

typedef struct {
    const ThreadGroup *group;
    const Thread *thread; /* NULL on the row of a group of several */
} ThreadRow;

typedef struct {
    Pane pane;
    Event *groups;    /* NULL until the first reply */
    GArray *rows;     /* ThreadRow */
    GHashTable *open; /* ThreadId: a group is open while its first thread is here */
    uint64_t asked_at;
    ThreadId followed; /* the selected thread, when the cursor was last put on it */
} ThreadsPane;

static void init(Pane *pane) {
    ThreadsPane *self = (ThreadsPane *)pane;
    self->rows = g_array_new(false, false, sizeof(ThreadRow));
    self->open = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static ThreadRow row_at(const ThreadsPane *self, size_t index) {
    return g_array_index(self->rows, ThreadRow, index);
}

static bool is_open(const ThreadsPane *self, const ThreadGroup *group) {
    return g_hash_table_contains(self->open, &group->threads[0].id);
}

static bool holds(const ThreadGroup *group, ThreadId id) {
    for (uint32_t i = 0; i < group->count; i++) {
        if (group->threads[i].id == id) {
            return true;
        }
    }
    return false;
}

static bool stands_for(const ThreadsPane *self, ThreadRow row, ThreadId id) {
    return row.thread ? row.thread->id == id : !is_open(self, row.group) && holds(row.group, id);
}

static void list_rows(ThreadsPane *self) {
    g_array_set_size(self->rows, 0);
    for (uint32_t i = 0; i < self->groups->page.count; i++) {
        const ThreadGroup *group = &self->groups->page.thread_groups[i];
        if (group->count > 1) {
            g_array_append_vals(self->rows, &(ThreadRow){group, NULL}, 1);
        }
        for (uint32_t j = 0; j < group->count && (group->count == 1 || is_open(self, group)); j++) {
            g_array_append_vals(self->rows, &(ThreadRow){group, &group->threads[j]}, 1);
        }
    }
}

static void follow_selection(ThreadsPane *self) {
    self->followed = selection_frame(self->pane.ui).stack.thread;
    for (guint i = 0; i < self->rows->len; i++) {
        if (stands_for(self, row_at(self, i), self->followed)) {
            list_set_cursor(&self->pane, i);
        }
    }
}

static void take_groups(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    ThreadsPane *self = owner;
    g_clear_pointer(&self->groups, event_free);
    self->groups = reply;
    list_rows(self);
    follow_selection(self);
}

static void update(Pane *pane) {
    ThreadsPane *self = (ThreadsPane *)pane;
    /* A listing that failed or was cancelled is tried again at the next opening. */
    if (!pane->open && self->groups && self->groups->error) {
        g_clear_pointer(&self->groups, event_free);
        self->asked_at = 0;
    }
    if (!pane->visible || pane->ui->run->state != RUN_STOPPED || !selection_is_read(pane->ui)) {
        return;
    }
    if (self->asked_at != pane->ui->run->stop_number) {
        self->asked_at = pane->ui->run->stop_number;
        Request request = selection_request(pane->ui, REQUEST_THREAD_GROUPS);
        requests_ask(pane->ui, &request, take_groups, pane, NULL);
    } else if (self->followed != selection_frame(pane->ui).stack.thread) {
        follow_selection(self);
    }
}

static size_t row_count(Pane *pane) {
    return run_has_program(pane->ui) ? ((ThreadsPane *)pane)->rows->len : 0;
}

/* The name that all of a group's threads have; NULL if they differ. */
static const char *shared_name(const ThreadGroup *group) {
    for (uint32_t i = 1; i < group->count; i++) {
        if (g_strcmp0(group->threads[i].name, group->threads[0].name) != 0) {
            return NULL;
        }
    }
    return group->threads[0].name;
}

static void draw_identity(ThreadsPane *self, ThreadRow item, Row *row) {
    const char *name;
    if (item.thread) {
        row_add_fold_mark(row, item.group->count > 1, FOLD_NONE);
        row_printf(row, label_role(&self->pane, ROLE_NUMBER), "%" PRIu64 " ", item.thread->id);
        name = item.thread->name;
    } else {
        g_autofree char *count = label_count(item.group->count);
        row_add_fold_mark(row, 0, is_open(self, item.group) ? FOLD_OPEN : FOLD_CLOSED);
        row_printf(row, label_role(&self->pane, ROLE_HEADING), "%s %s ", count,
                   glyph_text(GLYPH_TIMES));
        name = shared_name(item.group) ? shared_name(item.group) : "threads";
    }
    row_add_fitted(row, label_role(&self->pane, ROLE_TEXT), name ? name : "",
                   MAX(IDENTITY_COLUMNS - row->column - 1, 1));
    row_add(row, ROLE_TEXT, " ");
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    ThreadsPane *self = (ThreadsPane *)pane;
    ThreadRow item = row_at(self, index);
    if (stands_for(self, item, selection_frame(pane->ui).stack.thread)) {
        row_glyph(row, label_role(pane, ROLE_TEXT), GLYPH_SELECTED);
    }
    row_pad_to(row, 1);
    draw_identity(self, item, row);
    const LogicalFrame *top = item.group->top;
    if (!top || (item.thread && item.group->count > 1)) {
        return;
    }
    g_autofree char *location = label_location(top->position);
    int room = row->width - row->column - row_measure(location) - (int)sizeof " at";
    room = item.group->wait ? MIN(room, row->width / WAITING_NAME_SHARE) : room;
    label_add_name(row, label_role(pane, ROLE_FUNCTION), label_function(top), room);
    if (*location) {
        row_add(row, ROLE_DIM, " at ");
        row_add(row, label_role(pane, ROLE_LOCATION), location);
    }
    label_add_wait(row, pane, "  waits for ", item.group->wait);
}

static void prepare(Pane *pane, PaneLabels *labels) {
    ThreadsPane *self = (ThreadsPane *)pane;
    labels->empty_text = label_why_empty(pane, self->groups, "The program has no threads.");
    if (row_count(pane) == 0) {
        return;
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < self->groups->page.count; i++) {
        total += self->groups->page.thread_groups[i].count;
    }
    g_autofree char *count = label_count(total);
    row_printf(&labels->title, ROLE_DIM, " %s%s", count,
               pane->ui->run->state == RUN_RUNNING ? " at the last stop" : "");
}

static void select_row(Pane *pane) {
    ThreadsPane *self = (ThreadsPane *)pane;
    ThreadRow item = row_at(self, pane->cursor);
    ThreadId selected = selection_frame(pane->ui).stack.thread;
    bool is_selected = item.thread ? item.thread->id == selected : holds(item.group, selected);
    if (!is_selected && self->groups->stop_number == pane->ui->run->stop_number) {
        self->followed = (item.thread ? item.thread : item.group->threads)->id;
        selection_choose_stack(pane->ui, (StackRef){.thread = self->followed});
    }
}

static void set_open(Pane *pane, bool open) {
    ThreadsPane *self = (ThreadsPane *)pane;
    size_t index = pane->cursor;
    const ThreadGroup *group = row_at(self, index).group;
    if (group->count == 1 || open == is_open(self, group)) {
        return;
    }
    /* All its threads, since another of them may come first at the next stop. */
    for (uint32_t i = 0; i < group->count; i++) {
        const ThreadId *id = &group->threads[i].id;
        if (open) {
            g_hash_table_add(self->open, g_memdup2(id, sizeof *id));
        } else {
            g_hash_table_remove(self->open, id);
        }
    }
    while (row_at(self, index).thread) {
        index--;
    }
    list_rows(self);
    list_set_cursor(pane, index);
}

static void activate(Pane *pane) {
    ThreadsPane *self = (ThreadsPane *)pane;
    ThreadRow item = row_at(self, pane->cursor);
    select_row(pane);
    if (!item.thread) {
        set_open(pane, !is_open(self, item.group));
    }
}

const PaneClass threads_pane_class = {
    .name = "threads",
    .title = "Threads",
    .place = PLACE_BOTTOM,
    .size = sizeof(ThreadsPane),
    .keys = "t",
    .help = "all threads, grouped by their stacks",
    .hint = "threads",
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
