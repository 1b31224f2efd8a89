/* What a VM shows of the program that it has loaded. It must stand at its entry point. */
#pragma once

#include "base/progress.h"
#include "sbpf/vm.h"

/* Reading code through the stub takes about a second for 100 KB. */
typedef enum {
    INTEREST_NONE,
    INTEREST_PASSING, /* the user is not expected to stop in it, so only a small one is read */
    INTEREST_FULL,
} Interest;

/* Compares the version, the entry point, and samples of the code or, from v3 on, of the constants.
 */
bool loaded_matches(Vm *vm, const Executable *program);
/* The program as far as the VM shows it. From v3 on, or once cancelled, it has no code. */
Executable *loaded_program(Vm *vm, Interest interest, Progress *progress);
