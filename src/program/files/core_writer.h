/* Writes an ELF core of a process that stands still on this machine, as the kernel would. */
#pragma once

#include "program/program.h"

/* The first thread is the one that the core opens on. It never overwrites a file, and leaves none
 * where it fails. */
bool core_write(Program *program, const ThreadId *threads, size_t count, const char *path,
                Progress *progress, GError **error);
