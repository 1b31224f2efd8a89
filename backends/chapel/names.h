/* What the C names in a compiled Chapel program mean. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Whether it belongs to the runtime, the tasking layer or the communication layer, or is glue that
 * the compiler wrote to enter a task or `main`. */
bool chapel_name_is_machinery(const char *name);
/* The name of `main`, a module's initialiser or a task's body; NULL for any other. */
const char *chapel_name_of_special(Arena *arena, const char *name);
/* "<begin task>", for a task's body or the function that enters it; NULL for any other. */
const char *chapel_name_of_task(const char *name);
bool chapel_name_is_task_entry(const char *name);
bool chapel_name_is_initialiser(const char *name);
