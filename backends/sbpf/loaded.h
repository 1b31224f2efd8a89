/* What a VM shows of the program that it has loaded. It must stand at its entry point. */
#pragma once

#include "sbpf/vm.h"

/* Reading code through the stub takes about a second for 100 KB. */
enum {
    SMALL_CODE_SIZE = 16 << 10,
    LOADED_SIZE_LIMIT = 16 << 20,
};

/* Compares the version, the entry point, and samples of the code or, from v3 on, of the constants.
 */
bool loaded_matches(Vm *vm, const Executable *executable);
/* The program as far as the VM shows it. It has no code from v3 on, where that is larger than
 * `read_limit`, or once cancelled. */
Executable *loaded_executable(Vm *vm, size_t read_limit);
