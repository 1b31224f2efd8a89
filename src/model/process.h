/* Processes of this machine. */
#pragma once

#include "base/arena.h"

G_BEGIN_DECLS

/* What the kernel appends to a path that no longer names the file. */
#define PROC_DELETED_MARK " (deleted)"

typedef struct {
    int id;
    const char *user;
    const char *command_line;
} Process;

/* Those whose program has that name, by id; never ltui itself, nor a zombie. */
const Process *processes_named(Arena *arena, const char *name, size_t *count);
/* The path of a process's program; NULL where it cannot be read. */
char *process_program(int id);
/* Where its root lies in /proc; NULL where it sees the same files as ltui. */
char *process_root(int id);
/* The id under which /proc and `process_vm_readv` reach a process's memory and files: its own,
 * unless its main thread has exited, and then that of a thread that has not. */
int process_live_thread(int id);
/* One of its files in /proc; NULL where that cannot be read. */
char *process_read(int id, const char *entry, size_t *length);
/* One field of its status, or a thread's; empty where that cannot be read. The caller frees it. */
char *process_status_field(int id, const char *field);
/* The first letter of its state, such as 'Z' for a zombie; 0 once it is gone. */
char process_state(int id);
/* A descriptor that is readable once it has ended; -1 before Linux 5.3. */
int process_open(int id);
/* For a child that is about to exec: a session of its own, with no signal blocked. */
void process_enter_session(void *payload);

G_END_DECLS
