/* The way to the session: it hands each reply to whoever asked. */
#pragma once

#include "workspace.h"

/* Owns the reply, which may hold an error. A stale reply never reaches it. */
typedef void ReplyHandler(void *owner, Event *reply, void *payload);

void requests_ask(Ui *ui, const Request *request, ReplyHandler *handler, void *owner,
                  void *payload);
/* Tells the user of an error, or else gives the confirmation, unless that is NULL. */
void requests_send(Ui *ui, const Request *request, const char *confirmation);
/* Drops the replies that this owner still waits for. */
void requests_forget(Ui *ui, const void *owner);
/* Cancels the session's slow work. */
void requests_cancel(Ui *ui);

/* Takes the reply over. */
void requests_deliver(Ui *ui, Event *reply);
