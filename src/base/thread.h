/* ltui's own threads. They leave the terminal's signals to the main one, and have a stack for the
 * crash handler, so that it can run after an overflow too. */
#pragma once

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* Any thread that this one starts inherits its name and its mask. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *payload);
/* Waits for its end, but no longer than that. */
bool thread_ends_within(pthread_t thread, int milliseconds);
/* Leaves a thread running. Exit handlers would pull its libraries from under it, so the process
 * will skip those that have been added by now. */
void thread_abandon(pthread_t thread);

G_END_DECLS
