/* The program files that the user has named, and which of them a VM is running. Programs stay
 * until the library is freed; a file that has been rebuilt is read anew. */
#pragma once

#include "sbpf/vm.h"
#include "target/target.h"

typedef struct Library Library;

Library *library_new(const TargetSetup *setup);
void library_free(Library *library);
/* Fails where a file that the user named cannot be used. */
bool library_check(Library *library, GError **error);

/* The best that is known of a fresh VM's program, down to nothing at all. Warns of what is amiss.
 * Unless `wants_code`, a program without a file is not read from the VM. */
const Program *library_identify(Library *library, Vm *vm, bool wants_code);
/* Every file with symbols, for a breakpoint in a program that has not run yet. */
GPtrArray *library_programs(Library *library);
