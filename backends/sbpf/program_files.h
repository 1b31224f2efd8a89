/* The program files that the user has named, and which of them a VM is running. Programs stay
 * until it is freed; a file that has been rebuilt is read anew. */
#pragma once

#include "sbpf/loaded.h"
#include "target/target.h"

typedef struct ProgramFiles ProgramFiles;

ProgramFiles *program_files_new(const TargetSetup *setup);
void program_files_free(ProgramFiles *self);
/* Fails where a file that the user named cannot be used. */
bool program_files_check(ProgramFiles *self, GError **error);

/* The best that is known of a fresh VM's program, down to nothing at all. Warns of what is amiss.
 */
const Executable *program_files_identify(ProgramFiles *self, Vm *vm, Interest interest);
/* Every file, with its DWARF read, for a breakpoint in a program that has not run yet. */
GPtrArray *program_files_list(ProgramFiles *self);
