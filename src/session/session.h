/* A target and its decoders, on a thread of their own. No call here waits for them, but `close`. */
#pragma once

#include "session/request.h"
#include "session/setup.h"

/* Opens the target and goes to the first stop as the options ask. The options' `commands` are the
 * caller's to send. What the setup points to outlives the session. */
Session *session_start(const SessionSetup *setup);
/* Lets the target go, waits for that, and frees the session. One that is stuck is left behind, and
 * the process must then end. */
void session_close(Session *session);

/* Copies the request; the result is the `id` of its reply. Requests are served in order. */
uint64_t session_send(Session *session, const Request *request);
/* Cancels the slow work that is under way; its reply has an error. */
void session_cancel(Session *session);

/* Readable while events wait. */
int session_fd(const Session *session);
/* The next event, now the caller's; NULL if there is none. */
Event *session_take(Session *session);
