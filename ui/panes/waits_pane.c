/* Every deadlock, then all that waits. Each stop is searched for deadlocks, in sight or not. */
#include "draw/fit.h"
#include "panes/classes.h"
#include "panes/labels.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <string.h>

enum {
    NAME_SHARE = 6, /* of the width */
};

typedef enum {
    ROW_MEMBER,
    ROW_BEHIND,
    ROW_OTHER,
} RowKind;

typedef struct {
    RowKind kind;
    const Waiter *waiter;
    uint32_t deadlock; /* counts from 1 in the first row of each; else 0 */
} WaitRow;

/* From a waiter to one of its holders. */
typedef struct {
    FrameRef from;
    uint32_t holder;
} Step;

typedef struct {
    Pane pane;
    Event *summary; /* NULL until the first reply */
    GArray *rows;   /* WaitRow */
    int who_columns;
    int name_columns;
    int place_columns;

    uint64_t asked_at; /* a stop's number */
    bool asked_for_all;
    bool is_asking;
    bool is_refresh;          /* the program has not run since it last asked */
    uint64_t choices_at_stop; /* these two tell whether the user has done anything since */
    uint64_t uses_at_stop;
    uint64_t announced_after; /* 1 + the run at whose stop it was last told */
    uint32_t known_deadlocks;

    GArray *trail; /* Step */
    uint32_t next_holder;
} WaitsPane;

static void init(Pane *pane) {
    WaitsPane *self = (WaitsPane *)pane;
    self->rows = g_array_new(false, false, sizeof(WaitRow));
    self->trail = g_array_new(false, false, sizeof(Step));
}

static WaitRow row_at(const WaitsPane *self, size_t index) {
    return g_array_index(self->rows, WaitRow, index);
}

static const WaitSummary *summary_of(const WaitsPane *self) {
    static const WaitSummary none = {0};
    return self->summary && !self->summary->error ? self->summary->page.wait_summary : &none;
}

static bool is_current(const WaitsPane *self) {
    return self->summary && self->summary->stop_number == self->pane.ui->run->stop_number;
}

static void add_rows(WaitsPane *self, RowKind kind, const Waiter *waiters, uint32_t count,
                     uint32_t deadlock) {
    for (uint32_t i = 0; i < count; i++) {
        g_array_append_vals(self->rows, &(WaitRow){kind, &waiters[i], i == 0 ? deadlock : 0}, 1);
    }
}

static void list_rows(WaitsPane *self) {
    const WaitSummary *summary = summary_of(self);
    g_array_set_size(self->rows, 0);
    for (uint32_t i = 0; i < summary->deadlock_count; i++) {
        const Deadlock *deadlock = &summary->deadlocks[i];
        add_rows(self, ROW_MEMBER, deadlock->members, deadlock->member_count, i + 1);
        add_rows(self, ROW_BEHIND, deadlock->behind, deadlock->behind_count, 0);
    }
    add_rows(self, ROW_OTHER, summary->others, summary->other_count, 0);
}

static void select_row(Pane *pane) {
    WaitsPane *self = (WaitsPane *)pane;
    if (is_current(self) && pane->cursor < self->rows->len) {
        selection_choose_frame(pane->ui, row_at(self, pane->cursor).waiter->party.frame);
    }
}

/* Where the program has stopped by itself, or the user has moved on, the selection stays. */
static void announce(WaitsPane *self) {
    Pane *pane = &self->pane;
    Ui *ui = pane->ui;
    uint32_t count = summary_of(self)->deadlock_count;
    bool is_sought = stop_is_from_outside(&ui->run->stop->stop);
    bool is_news = !self->is_refresh && count > (is_sought ? 0 : self->known_deadlocks) &&
                   self->announced_after != ui->run->resumed_at + 1;
    self->known_deadlocks = MAX(self->known_deadlocks, count);
    pane->badge = count > 0 ? "deadlock" : NULL;
    if (!is_news) {
        return;
    }
    self->announced_after = ui->run->resumed_at + 1;
    messages_error(ui, "%s; %s goes to a holder, and %s back",
                   count == 1 ? "there is a deadlock" : "there are several deadlocks",
                   ui_key_for(ui, "holder"), ui_key_for(ui, "waiter"));
    bool is_untouched = selection_changes(ui).choices == self->choices_at_stop &&
                        !prompt_is_open(ui) && ui->last_use == self->uses_at_stop;
    if (is_untouched) {
        layout_open(pane, is_sought);
        list_set_cursor(pane, 0);
    }
    if (is_untouched && is_sought) {
        select_row(pane);
    }
}

static void take_summary(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    WaitsPane *self = owner;
    g_clear_pointer(&self->summary, event_free);
    self->summary = reply;
    self->is_asking = false;
    list_rows(self);
    if (!reply->error) {
        selection_ask_for_wait(self->pane.ui);
        announce(self);
    }
}

static void ask(WaitsPane *self) {
    Ui *ui = self->pane.ui;
    bool is_sought = stop_is_from_outside(&ui->run->stop->stop);
    self->is_refresh = self->asked_at > ui->run->resumed_at;
    if (!self->is_refresh) {
        g_array_set_size(self->trail, 0);
    }
    self->asked_at = ui->run->stop_number;
    self->asked_for_all = self->pane.visible;
    self->is_asking = true;
    self->choices_at_stop = selection_changes(ui).choices;
    self->uses_at_stop = ui->last_use;
    Request request = selection_request(ui, REQUEST_WAITS);
    request.enable = self->pane.visible || is_sought;
    request.count = self->pane.visible;
    requests_forget(ui, self);
    requests_ask(ui, &request, take_summary, self, NULL);
}

static void update(Pane *pane) {
    WaitsPane *self = (WaitsPane *)pane;
    const Run *run = pane->ui->run;
    if (run->state != RUN_STOPPED) {
        pane->badge = run->state == RUN_RUNNING ? pane->badge : NULL;
        self->is_asking = false;
        return;
    }
    /* A search that was cancelled is tried again at the next opening. */
    self->asked_for_all &= pane->open || !self->summary || !self->summary->error;
    if (selection_is_read(pane->ui) &&
        (self->asked_at != run->stop_number || (pane->visible && !self->asked_for_all))) {
        ask(self);
    }
}

void waits_pane_give_way(Ui *ui) {
    const WaitsPane *self = (WaitsPane *)ui_pane(ui, &waits_pane_class);
    if (self->is_asking && ui->run->progress) {
        requests_cancel(ui);
    }
}

static size_t row_count(Pane *pane) {
    return run_has_program(pane->ui) ? ((WaitsPane *)pane)->rows->len : 0;
}

static char *name_of(const Pane *pane, const Party *party) {
    return short_name(party->function ? party->function : "(no symbol)", pane->width / NAME_SHARE);
}

static void measure(WaitsPane *self) {
    Pane *pane = &self->pane;
    self->who_columns = self->name_columns = self->place_columns = 0;
    for (size_t i = pane->top; i < MIN(pane->top + (size_t)pane->height, row_count(pane)); i++) {
        const Waiter *waiter = row_at(self, i).waiter;
        g_autofree char *who = party_text(&waiter->party, waiter->count);
        g_autofree char *name = name_of(pane, &waiter->party);
        g_autofree char *place = label_location(waiter->party.position);
        self->who_columns = MAX(self->who_columns, row_measure(who));
        self->name_columns = MAX(self->name_columns, row_measure(name));
        self->place_columns = MAX(self->place_columns, row_measure(place));
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    WaitsPane *self = (WaitsPane *)pane;
    const Event *progress = pane->ui->run->progress;
    uint32_t count = row_count(pane) ? summary_of(self)->deadlock_count : 0;
    measure(self);
    labels->empty_text = self->is_asking
                             ? progress ? progress->text : "Looking for waits..."
                             : label_why_empty(pane, self->summary, "Nothing is known to wait.");
    if (count > 0) {
        row_printf(&labels->title, ROLE_ERROR, count == 1 ? ": %u deadlock" : ": %u deadlocks",
                   count);
    } else if (row_count(pane) > 0) {
        row_add(&labels->title, ROLE_DIM, ": no deadlock was found");
    }
    row_add(&labels->title, ROLE_DIM,
            row_count(pane) && !is_current(self) ? " at an earlier stop" : NULL);
    const Wait *wait =
        pane->cursor < row_count(pane) ? row_at(self, pane->cursor).waiter->wait : NULL;
    if (wait && wait->note) {
        row_add(&labels->footer, ROLE_WARNING, wait->note);
    } else if (wait && wait->set_total > 1) {
        for (uint32_t i = 0; i < wait->set_count; i++) {
            g_autofree char *text = descriptor_text(&wait->set[i]);
            row_printf(&labels->footer, ROLE_TEXT, "%s%s", i ? "; " : "", text);
        }
    } else {
        label_add_wait(&labels->footer, pane, "", wait);
    }
}

static bool is_selected(const Pane *pane, const Party *party) {
    StackRef shown = selection_frame(pane->ui).stack;
    return shown.thread == party->frame.stack.thread &&
           shown.task_group == party->frame.stack.task_group &&
           shown.task_instance == party->frame.stack.task_instance;
}

static void add_column(Row *row, Role role, const char *text, int columns) {
    int end = row->column + columns;
    row_add(row, role, text);
    row_pad_to(row, end);
    row_add(row, ROLE_TEXT, columns ? " " : NULL);
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    WaitsPane *self = (WaitsPane *)pane;
    WaitRow item = row_at(self, index);
    const Party *party = &item.waiter->party;
    if (is_current(self) && is_selected(pane, party)) {
        row_glyph(row, ROLE_TEXT, GLYPH_SELECTED);
    }
    row_pad_to(row, 1);
    const char *lead = item.deadlock             ? "deadlock"
                       : item.kind == ROW_MEMBER ? "     and"
                       : item.kind == ROW_BEHIND ? "  behind"
                                                 : "";
    add_column(row, label_role(pane, item.kind == ROW_MEMBER ? ROLE_ERROR : ROLE_WARNING), lead,
               summary_of(self)->deadlock_count ? (int)strlen("deadlock") : 0);
    g_autofree char *who = party_text(party, item.waiter->count);
    g_autofree char *name = name_of(pane, party);
    g_autofree char *place = label_location(party->position);
    add_column(row, label_role(pane, ROLE_NUMBER), who, self->who_columns);
    add_column(row, label_role(pane, ROLE_FUNCTION), name, self->name_columns);
    add_column(row, label_role(pane, ROLE_LOCATION), place, self->place_columns);
    const Wait *wait = item.waiter->wait;
    label_add_wait(row, pane, wait_is_example(wait, item.waiter->count) ? "e.g. " : "", wait);
    row_add(row, ROLE_DIM, wait ? NULL : item.waiter->waits_on);
}

static void follow_selection(WaitsPane *self) {
    for (guint i = 0; i < self->rows->len && is_current(self); i++) {
        if (is_selected(&self->pane, &row_at(self, i).waiter->party)) {
            list_set_cursor(&self->pane, i);
            return;
        }
    }
}

static void take_wait(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    WaitsPane *self = (WaitsPane *)ui_pane(owner, &waits_pane_class);
    Ui *ui = owner;
    g_autoptr(Event) event = reply;
    const Wait *wait = event->page.wait;
    g_autofree char *text = wait ? wait_text(wait) : NULL;
    if (event->error) {
        messages_error(ui, "%s", event->error);
    } else if (!wait) {
        messages_info(ui, "It is not known to wait for anything.");
    } else if (wait->holder_count == 0) {
        messages_info(ui, "It waits for %s: %s.", text,
                      wait->note ? wait->note : "nobody is known to hold that");
    } else {
        uint32_t place = self->next_holder % wait->holder_count;
        g_autofree char *who = party_text(&wait->holders[place], 1);
        g_array_append_vals(self->trail, &(Step){event->request.frame, place}, 1);
        self->next_holder = 0;
        selection_choose_frame(ui, wait->holders[place].frame);
        follow_selection(self);
        if (wait->holder_count > 1) {
            messages_info(ui, "This is %s, holder %u of %u. %s and then %s go to the next.", who,
                          place + 1, wait->holder_count, ui_key_for(ui, "waiter"),
                          ui_key_for(ui, "holder"));
        } else {
            messages_info(ui, "This is %s, the holder. %s goes back to its waiter.", who,
                          ui_key_for(ui, "waiter"));
        }
    }
}

static void go_to_holder(Pane *pane) {
    Request request = selection_request(pane->ui, REQUEST_WAIT);
    request.enable = true;
    if (run_why_not_stopped(pane->ui)) {
        messages_info(pane->ui, "%s", run_why_not_stopped(pane->ui));
    } else {
        requests_ask(pane->ui, &request, take_wait, pane->ui, NULL);
    }
}

static void go_to_waiter(Pane *pane) {
    WaitsPane *self = (WaitsPane *)pane;
    if (self->trail->len == 0 || pane->ui->run->state != RUN_STOPPED) {
        messages_info(pane->ui, "There is no waiter to go back to. %s goes from one to its holder.",
                      ui_key_for(pane->ui, "holder"));
        return;
    }
    Step last = g_array_index(self->trail, Step, --self->trail->len);
    self->next_holder = last.holder + 1;
    selection_choose_frame(pane->ui, last.from);
    follow_selection(self);
}

static bool has_holder(const Pane *pane) {
    const Stack *stack = selection_stack(pane->ui);
    return stack && stack->wait && stack->wait->page.wait && stack->wait->page.wait->holder_count;
}

static const Action actions[] = {
    {"holder", ">", "go to who holds what this stack waits for", go_to_holder, "holder",
     .anywhere = true, .hint_applies = has_holder},
    {"waiter", "<", "back from a holder to its waiter", go_to_waiter, .anywhere = true},
    {NULL},
};

const PaneClass waits_pane_class = {
    .name = "waits",
    .title = "Waits",
    .place = PLACE_BOTTOM,
    .size = sizeof(WaitsPane),
    .keys = "Y",
    .help = "why it is stuck: deadlocks, and what everything waits for",
    .needs = CAN_LIST_TASKS,
    .actions = actions,
    .fits_rows = true,
    .init = init,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
    .select = select_row,
    .activate = select_row,
};
