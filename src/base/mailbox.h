/* A queue between threads whose reader can sleep in poll(). */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct Mailbox Mailbox;

/* `free_letter` disposes of what is unread when the mailbox is freed. */
Mailbox *mailbox_new(GDestroyNotify free_letter);
void mailbox_free(Mailbox *mailbox);

void mailbox_post(Mailbox *mailbox, void *letter);
/* The oldest letter, now the caller's; NULL if there is none. Never blocks. */
void *mailbox_take(Mailbox *mailbox);
/* Sleeps until a letter waits. */
void mailbox_wait(const Mailbox *mailbox);
/* Readable exactly while letters wait. */
int mailbox_fd(const Mailbox *mailbox);

G_END_DECLS
