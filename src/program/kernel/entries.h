/* A local process's entries in /proc. */
#pragma once

#include "program/program.h"

G_BEGIN_DECLS

/* NULL where it cannot be read. The caller frees it. */
char *process_read_entry(Program *program, const char *entry);

G_END_DECLS
