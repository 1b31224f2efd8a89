/* The accounts and the data that each Solana program on the stack was called with. */
#include "panes/classes.h"
#include "panes/labels.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"

typedef struct {
    Pane pane;
    Event *reply; /* NULL until the first */
} AccountsPane;

static void take_lines(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    AccountsPane *self = owner;
    g_clear_pointer(&self->reply, event_free);
    self->reply = reply;
}

static void update(Pane *pane) {
    if (!pane->visible || !selection_claim_refresh(pane)) {
        return;
    }
    requests_forget(pane->ui, pane);
    if (pane->ui->run->state == RUN_STOPPED) {
        Request request = selection_request(pane->ui, REQUEST_ACCOUNTS);
        requests_ask(pane->ui, &request, take_lines, pane, NULL);
    }
}

static size_t row_count(Pane *pane) {
    const Event *reply = ((AccountsPane *)pane)->reply;
    return reply && run_has_program(pane->ui) ? reply->page.count : 0;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const char *line = ((AccountsPane *)pane)->reply->page.lines[index];
    row_add(row, line[0] == ' ' ? ROLE_TEXT : ROLE_FUNCTION, line);
}

static void prepare(Pane *pane, PaneLabels *labels) {
    labels->empty_text = label_why_empty(pane, ((AccountsPane *)pane)->reply,
                                         "The program's input is not laid out as Solana's.");
}

const PaneClass accounts_pane_class = {
    .name = "accounts",
    .title = "Accounts",
    .place = PLACE_BOTTOM,
    .size = sizeof(AccountsPane),
    .keys = "K",
    .help = "a Solana instruction's accounts and data",
    .hint = "accounts",
    .needs = CAN_LIST_ACCOUNTS,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
};
