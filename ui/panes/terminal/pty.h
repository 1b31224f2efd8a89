/* The pseudo-terminal that a launched program runs on. No call here blocks. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <termios.h>

typedef struct {
    char path[64]; /* the program's end */
    int ready_fd;  /* readable while output waits, or `pty_flush` has work: an epoll set */
    int master;
    int slave; /* held open, or the master would report a hang-up between two runs */
    GString *unsent;
    struct termios first_modes;
} Pty;

/* It stays open until ltui ends. */
bool pty_open(Pty *pty, GError **error);
void pty_resize(Pty *pty, int rows, int columns);
/* Back to its first modes, and without the input that nobody has read. */
void pty_reset(Pty *pty);

/* 0 when no output waits. */
size_t pty_read(Pty *pty, char *buffer, size_t size);
/* Queues input. False where the program has so much unread that this was lost. */
bool pty_write(Pty *pty, const char *bytes, size_t length);
/* Gives the program as much of the queue as it has room for. */
void pty_flush(Pty *pty);
