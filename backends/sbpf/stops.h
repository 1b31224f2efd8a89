/* The events by which a runner reports, and their words. Each but a loss leaves it standing. */
#pragma once

#include "sbpf/runner.h"

/* Finds the innermost VM's callers, once for each stop, and warns where it cannot. */
void stops_examine_stack(Runner *runner);

/* With `will_be_seen` the stack is examined now, so that the status can tell what that cost. */
TargetEvent stops_report(Runner *runner, Arena *arena, StopReason reason, const char *description,
                         bool will_be_seen);
/* The innermost VM stands at an instruction that fails, and is alive. */
TargetEvent stops_report_held_fault(Runner *runner, Arena *arena);
/* The innermost VM has failed and is gone. */
TargetEvent stops_report_death(Runner *runner, Arena *arena);
/* The outermost VM has ended in that way. */
TargetEvent stops_report_exit(Runner *runner, Arena *arena, VmOutcome outcome);
/* The same as a line of the log, for any VM. */
void stops_log_end(const Runner *runner, Arena *arena, VmOutcome outcome);
/* The name of the error that it has returned, interned; or NULL. */
const char *stops_name_result(const Level *level);
/* Where the step that the innermost VM has just taken wrote to an account that is not its own. */
void stops_warn_of_foreign_store(const Runner *runner, Arena *arena);
/* The innermost VM's stub has an error. */
TargetEvent stops_report_loss(const Runner *runner, Arena *arena);
