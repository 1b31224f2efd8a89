/* What only the kernel knows of a process: its descriptors, and the time. There is none of it for
 * a core or a remote. Texts go into the arena. */
#pragma once

#include "model/wait.h"
#include "program/kernel/entries.h"

G_BEGIN_DECLS

#define NOTE_NO_KERNEL "only the kernel of a live process knows more"

const Descriptor *process_descriptor(Program *program, Arena *arena, int number);
/* Appends the descriptors that an epoll instance watches. */
void process_epoll_set(Program *program, int epoll, GArray *numbers /* int */);
/* Which processes have a lock on that descriptor's file, as a sentence; or NULL. */
const char *process_file_lockers(Program *program, Arena *arena, int number, bool by_flock);
/* "process 4212 (gzip)" */
const char *process_label(Program *program, Arena *arena, int id);

/* Makes a wait one that ends at that time, in seconds, of a clock such as CLOCK_MONOTONIC. */
void process_set_deadline(Program *program, Wait *wait, int clock, double deadline);

G_END_DECLS
