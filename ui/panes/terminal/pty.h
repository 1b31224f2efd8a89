/* The pseudo-terminal that a launched program runs on. No call here blocks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Pty Pty;

Pty *pty_open(GError **error);
void pty_close(Pty *pty);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pty, pty_close)

/* The program's end. */
const char *pty_path(const Pty *pty);
/* Readable while output waits, or `pty_flush` has work. */
int pty_fd(const Pty *pty);
void pty_resize(Pty *pty, int rows, int columns);
/* Back to its first modes, and without the input that nobody has read. */
void pty_reset(Pty *pty);

/* 0 when no output waits. */
size_t pty_read(Pty *pty, char *buffer, size_t size);
/* Queues input. False where the program has so much unread that this was lost. */
bool pty_write(Pty *pty, const char *bytes, size_t length);
/* Gives the program as much of the queue as it has room for. */
void pty_flush(Pty *pty);
