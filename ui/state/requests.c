#include "state/requests.h"

#include "base/intern.h"
#include "widgets/messages.h"

/* They are queued in the order of their replies. */
typedef struct {
    uint64_t id;
    ReplyHandler *handler;
    void *owner;
    void *payload;
} Pending;

void requests_ask(Ui *ui, const Request *request, ReplyHandler *handler, void *owner,
                  void *payload) {
    if (ui->session) {
        Pending pending = {session_send(ui->session, request), handler, owner, payload};
        g_queue_push_tail(&ui->requests, g_memdup2(&pending, sizeof pending));
    }
}

static void confirm(void *ui, Event *reply, void *confirmation) {
    if (reply->error) {
        messages_error(ui, "%s", reply->error);
    } else if (confirmation) {
        messages_info(ui, "%s", (const char *)confirmation);
    }
    event_free(reply);
}

void requests_send(Ui *ui, const Request *request, const char *confirmation) {
    requests_ask(ui, request, confirm, ui, (void *)intern(confirmation));
}

void requests_forget(Ui *ui, const void *owner) {
    for (GList *link = ui->requests.head, *next = NULL; link; link = next) {
        next = link->next;
        if (((Pending *)link->data)->owner == owner) {
            g_free(link->data);
            g_queue_delete_link(&ui->requests, link);
        }
    }
}

void requests_cancel(Ui *ui) {
    if (ui->session) {
        session_cancel(ui->session);
    }
}

void requests_deliver(Ui *ui, Event *reply) {
    const Pending *first = g_queue_peek_head(&ui->requests);
    g_autofree Pending *pending =
        first && first->id == reply->id ? g_queue_pop_head(&ui->requests) : NULL;
    /* A stale reply's stop has passed, which is no news. */
    if (pending && !reply->stale) {
        pending->handler(pending->owner, reply, pending->payload);
    } else {
        event_free(reply);
    }
}
