/* ltui's own threads. They leave the terminal's signals to the main one, and have a stack for the
 * crash handler, so that it can run after an overflow too. */
#pragma once

#include <pthread.h>

/* Any thread that this one starts inherits its name and its mask. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *payload);
