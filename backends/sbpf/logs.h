/* What a program logs, in the words of Solana's runtime. */
#pragma once

#include "sbpf/vm.h"

/* Tells the user what the system call that the VM has just made from `before` has logged. */
void logs_note(Vm *vm, const VmFrame *before);
