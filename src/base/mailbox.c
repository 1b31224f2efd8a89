#include "base/mailbox.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct Mailbox {
    pthread_mutex_t lock; /* not a GMutex, which ThreadSanitizer cannot see */
    GQueue letters;
    GDestroyNotify free_letter;
    int fd;
};

Mailbox *mailbox_new(GDestroyNotify free_letter) {
    Mailbox *mailbox = g_new0(Mailbox, 1);
    pthread_mutex_init(&mailbox->lock, NULL);
    mailbox->free_letter = free_letter;
    mailbox->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (mailbox->fd < 0) {
        g_error("cannot create an eventfd: %s", g_strerror(errno));
    }
    return mailbox;
}

void mailbox_free(Mailbox *mailbox) {
    g_queue_clear_full(&mailbox->letters, mailbox->free_letter);
    pthread_mutex_destroy(&mailbox->lock);
    close(mailbox->fd);
    g_free(mailbox);
}

void mailbox_post(Mailbox *mailbox, void *letter) {
    pthread_mutex_lock(&mailbox->lock);
    g_queue_push_tail(&mailbox->letters, letter);
    eventfd_write(mailbox->fd, 1);
    pthread_mutex_unlock(&mailbox->lock);
}

void *mailbox_take(Mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    void *letter = g_queue_pop_head(&mailbox->letters);
    if (letter && g_queue_is_empty(&mailbox->letters)) {
        eventfd_t posted;
        eventfd_read(mailbox->fd, &posted);
    }
    pthread_mutex_unlock(&mailbox->lock);
    return letter;
}

void mailbox_wait(const Mailbox *mailbox) {
    poll(&(struct pollfd){.fd = mailbox->fd, .events = POLLIN}, 1, -1);
}

int mailbox_fd(const Mailbox *mailbox) {
    return mailbox->fd;
}
