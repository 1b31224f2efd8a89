/* Makes a program's modules of the files that are mapped. */
#pragma once

#include "program/files/mappings.h"
#include "target/target.h"

typedef struct Modules Modules;

typedef struct {
    const GArray *mappings;
    MemoryReader memory;
    int process;           /* 0 for a core */
    const char *auxiliary; /* the kernel's vector */
    size_t auxiliary_size;
} ModuleSource;

Modules *modules_new(const TargetSetup *setup, Program *program);
void modules_free(Modules *modules);
/* Those that are still mapped as before are kept. */
void modules_refresh(Modules *modules, const ModuleSource *source);
