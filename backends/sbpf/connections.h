/* How a runner comes by its VMs: the test command, the port, and the waits between instructions. */
#pragma once

#include "sbpf/runner.h"

/* These are the target's own operations. Without a test command the first waits for the first VM.
 */
bool connections_open(Target *target, GError **error);
bool connections_restart(Target *target, GError **error);
/* Ends the test command, if any, and hangs up on every VM. */
void connections_close(Runner *runner);

/* Connects, if a VM listens; `connections_accept` then makes it the innermost level. */
void connections_try_port(Runner *runner);
bool connections_accept(Runner *runner);
void connections_drop_level(Runner *runner);

/* Until the descriptor is readable, or the session has something to ask. */
void connections_sleep(const Runner *runner, int descriptor, int limit_ms);
/* One turn while no VM runs. */
TargetEvent connections_await_instruction(Runner *runner, Arena *arena);
