/* Memory as hex and text, from a variable or an address on. It stays at that address. */
#include "panes/classes.h"
#include "panes/labels.h"
#include "panes/values/value_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <string.h>

enum {
    PAGE_ROWS = 256,
};

typedef struct {
    Pane pane;
    char *subject; /* as the user knows it */
    char *address; /* NULL until one is open */
    GPtrArray *rows;
    bool is_whole;
    bool is_asking;
} MemoryPane;

static void init(Pane *pane) {
    ((MemoryPane *)pane)->rows = g_ptr_array_new_with_free_func(g_free);
}

static void take_rows(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    MemoryPane *self = owner;
    self->is_asking = false;
    self->is_whole = reply->error || reply->page.is_last;
    g_ptr_array_set_size(self->rows, (int)MIN(reply->page.first, self->rows->len));
    for (uint32_t i = 0; i < reply->page.count; i++) {
        g_ptr_array_add(self->rows, g_strdup(reply->page.lines[i]));
    }
    event_free(reply);
}

static void ask_for_rows(MemoryPane *self, uint32_t first, uint32_t count) {
    Request request = selection_request(self->pane.ui, REQUEST_MEMORY);
    request.text = self->address;
    request.first = first;
    request.count = count;
    self->is_asking = true;
    requests_ask(self->pane.ui, &request, take_rows, self, NULL);
}

static void update(Pane *pane) {
    MemoryPane *self = (MemoryPane *)pane;
    if (self->address && pane->visible && selection_claim_refresh(pane) &&
        pane->ui->run->state == RUN_STOPPED) {
        requests_forget(pane->ui, self);
        ask_for_rows(self, 0, (uint32_t)pane->top + PAGE_ROWS);
    }
}

static bool load_more(Pane *pane) {
    MemoryPane *self = (MemoryPane *)pane;
    if (!self->address || self->is_whole || pane->ui->run->state != RUN_STOPPED) {
        return false;
    }
    if (!self->is_asking) {
        ask_for_rows(self, self->rows->len, MAX(self->rows->len, PAGE_ROWS));
    }
    return true;
}

static size_t row_count(Pane *pane) {
    return run_has_program(pane->ui) ? ((MemoryPane *)pane)->rows->len : 0;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const char *text = ((MemoryPane *)pane)->rows->pdata[index];
    size_t address_length = strcspn(text, " ");
    row_add_bytes(row, ROLE_ADDRESS, text, address_length);
    row_add(row, label_role(pane, ROLE_TEXT), text + address_length);
}

static void prepare(Pane *pane, PaneLabels *labels) {
    const MemoryPane *self = (MemoryPane *)pane;
    const char *why_not = run_why_not_stopped(pane->ui);
    labels->empty_text = why_not ? why_not : "No address has been opened.";
    if (self->address) {
        row_printf(&labels->title, ROLE_TITLE, " of %s", self->subject);
    }
}

static void take_start(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Pane *pane = owner;
    MemoryPane *self = owner;
    if (reply->error) {
        messages_error(pane->ui, "%s", reply->error);
        event_free(reply);
        return;
    }
    g_free(self->subject);
    g_free(self->address);
    self->subject = g_strdup(reply->request.text);
    self->address = g_strdup(reply->text);
    take_rows(self, reply, NULL);
    list_show_from(pane, 0);
    layout_open(pane, true);
}

static void open_at(Pane *pane, const char *subject, uint64_t handle) {
    Request request = selection_request(pane->ui, REQUEST_MEMORY);
    request.text = subject;
    request.handle = handle;
    request.count = PAGE_ROWS;
    requests_forget(pane->ui, pane);
    ((MemoryPane *)pane)->is_asking = false;
    requests_ask(pane->ui, &request, take_start, pane, NULL);
}

static void open_typed(Pane *pane, const char *text) {
    if (*text) {
        open_at(pane, text, 0);
    }
}

static void open_memory(Pane *pane) {
    const char *why_not = run_why_not_stopped(pane->ui);
    const ValueNode *node = value_pane_node_in_focus(pane->ui);
    if (why_not) {
        messages_info(pane->ui, "%s", why_not);
    } else if (node) {
        g_autofree char *expression = value_node_expression(node);
        open_at(pane, expression, node->variable.handle);
    } else {
        prompt_open(pane, &(PromptSpec){.label = "memory of (variable or address): ",
                                        .history = "watch",
                                        .accept = open_typed});
    }
}

static const Action actions[] = {
    {"open-memory", "X", "the variable under the cursor, or any address, as hex and text",
     open_memory, .anywhere = true},
    {NULL},
};

const PaneClass memory_pane_class = {
    .name = "memory",
    .title = "Memory",
    .place = PLACE_BOTTOM,
    .size = sizeof(MemoryPane),
    .actions = actions,
    .init = init,
    .update = update,
    .row_count = row_count,
    .load_more = load_more,
    .prepare = prepare,
    .draw_row = draw_row,
};
