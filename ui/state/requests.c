#include "state/requests.h"

#include "widgets/messages.h"

/* They are queued in the order of their replies. */
typedef struct {
    uint64_t id;
    ReplyHandler *handler;
    void *owner;
    uint64_t tag;
    char *confirmation;
} Pending;

static void free_pending(void *element) {
    g_free(((Pending *)element)->confirmation);
    g_free(element);
}

void requests_start_session(Ui *ui) {
    ui->session = session_start(&ui->setup);
}

void requests_close_session(Ui *ui) {
    g_clear_pointer(&ui->session, session_close);
    g_queue_clear_full(&ui->requests, free_pending);
}

void requests_ask(Ui *ui, const Request *request, ReplyHandler *handler, void *owner,
                  uint64_t tag) {
    if (ui->session) {
        Pending pending = {session_send(ui->session, request), handler, owner, tag};
        g_queue_push_tail(&ui->requests, g_memdup2(&pending, sizeof pending));
    }
}

void requests_send(Ui *ui, const Request *request, const char *confirmation) {
    if (ui->session) {
        Pending pending = {session_send(ui->session, request),
                           .confirmation = g_strdup(confirmation)};
        g_queue_push_tail(&ui->requests, g_memdup2(&pending, sizeof pending));
    }
}

void requests_forget(Ui *ui, const void *owner) {
    for (GList *link = ui->requests.head, *next = NULL; link; link = next) {
        next = link->next;
        if (((Pending *)link->data)->owner == owner) {
            free_pending(link->data);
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
    Pending *pending = g_queue_peek_head(&ui->requests);
    if (!pending || pending->id != reply->id) {
        event_free(reply);
        return;
    }
    g_queue_pop_head(&ui->requests);
    if (reply->stale) {
        /* Its stop has passed, which is no news. */
    } else if (pending->handler) {
        pending->handler(pending->owner, g_steal_pointer(&reply), pending->tag);
    } else if (reply->error) {
        messages_error(ui, "%s", reply->error);
    } else if (pending->confirmation) {
        messages_info(ui, "%s", pending->confirmation);
    }
    g_clear_pointer(&reply, event_free);
    free_pending(pending);
}

bool requests_are_pending(const Ui *ui) {
    return ui->requests.length > 0;
}
