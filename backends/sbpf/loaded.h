/* What a VM shows of the program that it has loaded. It must stand at its entry point. */
#pragma once

#include "base/progress.h"
#include "sbpf/vm.h"

/* Compares the version, the entry point, and samples of the code or, from v3 on, of the constants.
 */
bool loaded_matches(Vm *vm, const Program *program);
/* The program as far as the VM shows it. From v3 on, once cancelled, or with NULL for
 * `progress`, it has no code. */
Program *loaded_program(Vm *vm, Progress *progress);
