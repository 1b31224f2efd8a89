/* Words for a failure that the stub gives no reason for. */
#pragma once

#include "sbpf/vm.h"

/* Of the instruction at the pc, which has failed and is held, or is an abort or a panic. */
char *fault_describe(Vm *vm, const Operation *operation);
