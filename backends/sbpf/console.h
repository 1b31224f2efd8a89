/* The console's commands on an SBPF VM. */
#pragma once

#include "sbpf/runner.h"

/* `frame` is the selected one, or NULL where no VM stands still. */
CommandResult vm_console_run(Runner *runner, Arena *arena, const LevelFrame *frame, uint32_t index,
                             const char *line);
void vm_console_complete(const char *line, GArray *words /* const char * */);
