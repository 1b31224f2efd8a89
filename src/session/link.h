/* What crosses between the session's thread and its owner's: requests, events, and the word to
 * cancel or close. */
#pragma once

#include "base/mailbox.h"
#include "session/request.h"

#include <pthread.h>

typedef struct Link {
    pthread_t thread;
    Mailbox *requests; /* each an Event: the reply that waits to be filled in */
    Mailbox *events;
    uint64_t last_id; /* the owner's */

    /* Held while the owner touches the target, which the session's thread frees on closing. */
    pthread_mutex_t lock;
    bool closing;
} Link;

Link *link_new(void);
void link_free(Link *link);
bool link_is_closing(Link *link);
Event *event_blank(EventKind kind);
