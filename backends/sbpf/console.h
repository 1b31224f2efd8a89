/* The console's commands on an SBPF VM. */
#pragma once

#include "sbpf/runner.h"

/* `frame` is the selected one, or NULL where no VM stands still. */
CommandResult console_run(Runner *runner, Arena *arena, const LevelFrame *frame, const char *line);
void console_complete(const char *line, GArray *words /* const char * */);
