/* Processes of this machine, for `-p NAME`. */
#pragma once

#include "base/arena.h"

typedef struct {
    int id;
    const char *user;
    const char *command_line;
} Process;

/* Those whose program has that name, by id; never ltui itself, nor a zombie. */
const Process *processes_named(Arena *arena, const char *name, size_t *count);
/* The path of a process's program; NULL where it cannot be read. */
char *process_program(int id);
