#include "state/requests.h"

#include "core/state.h"
#include "state/run.h"

enum {
    EVENT_SLICE_US = 4000,
};

typedef struct {
    uint64_t id;
    Pane *pane;
    ReplyHandler *handler;
    uint64_t tag;
} Awaited;

struct Requests {
    Session *session;
    GQueue awaited; /* in the order of the replies */
};

Requests *requests_new(void) {
    return g_new0(Requests, 1);
}

void requests_close(Ui *ui) {
    g_clear_pointer(&ui->requests->session, session_close);
}

void requests_free(Requests *requests) {
    g_queue_clear_full(&requests->awaited, g_free);
    g_free(requests);
}

void ui_start_session(Ui *ui) {
    if (!ui->requests->session && !ui->leaving) {
        ui->requests->session = session_start(&ui->setup);
    }
}

void ui_cancel(Ui *ui) {
    if (ui->requests->session) {
        session_cancel(ui->requests->session);
    }
}

bool requests_are_awaited(const Ui *ui) {
    return !g_queue_is_empty(&ui->requests->awaited);
}

int requests_fd(const Ui *ui) {
    return ui->requests->session ? session_fd(ui->requests->session) : -1;
}

void pane_request(Pane *pane, const Request *request, ReplyHandler *handler, uint64_t tag) {
    Requests *requests = pane->ui->requests;
    if (requests->session) {
        Awaited awaited = {session_send(requests->session, request), pane, handler, tag};
        g_queue_push_tail(&requests->awaited, g_memdup2(&awaited, sizeof awaited));
    }
}

void pane_forget_requests(Pane *pane) {
    GQueue *awaited = &pane->ui->requests->awaited;
    for (GList *link = awaited->head, *next = NULL; link; link = next) {
        next = link->next;
        if (((Awaited *)link->data)->pane == pane) {
            g_free(link->data);
            g_queue_delete_link(awaited, link);
        }
    }
}

static void deliver(Ui *ui, Event *reply) {
    GQueue *queue = &ui->requests->awaited;
    const Awaited *first = g_queue_peek_head(queue);
    g_autofree Awaited *awaited = first && first->id == reply->id ? g_queue_pop_head(queue) : NULL;
    if (awaited && !reply->stale && awaited->handler) {
        awaited->handler(awaited->pane, reply, awaited->tag);
        return;
    }
    if (awaited && !reply->stale && reply->error) {
        messages_error(ui, "%s", reply->error);
    }
    event_free(reply);
}

static void take_event(Ui *ui, Event *event) {
    run_take_event(ui, event);
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (pane->class->event) {
            pane->class->event(pane, event);
        }
    }
    if (event->kind == EVENT_REPLY) {
        deliver(ui, event);
    }
}

void requests_take_events(Ui *ui) {
    int64_t deadline = g_get_monotonic_time() + EVENT_SLICE_US;
    Event *event = NULL;
    while (g_get_monotonic_time() < deadline && (event = session_take(ui->requests->session))) {
        take_event(ui, event);
    }
    run_proceed(ui);
}
