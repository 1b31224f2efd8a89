/* The program files that the user has named, and which of them a VM is running. Programs stay
 * until it is freed; a file that has been rebuilt is read anew. */
#pragma once

#include "sbpf/loaded.h"

typedef struct ProgramFiles ProgramFiles;

ProgramFiles *program_files_new(const TargetSetup *setup);
void program_files_free(ProgramFiles *self);
/* Fails where a file that the user named cannot be used. */
bool program_files_check(ProgramFiles *self, GError **error);

/* The best that is known of a fresh VM's program, down to nothing at all. Warns of what is amiss.
 * `read_limit` is for one without a file; with 0 nobody will look at that. */
const Executable *program_files_identify(ProgramFiles *self, Vm *vm, size_t read_limit);
/* A new array of every file, in order of precedence. */
GPtrArray *program_files_list(ProgramFiles *self);
