/* The names of the codes that programs return. */
#pragma once

#include "sbpf/vm.h"

/* Anchor logs an error's name and number before it returns it. */
void error_names_note_log(Vm *vm, const char *line);
/* Interned; NULL for success, and for a code that nothing names. */
const char *error_name(const Vm *vm, uint64_t result);
