/* The dynamic loader's list of what it has loaded. */
#pragma once

#include "program/files/elf_file.h"

typedef struct {
    Address address; /* of the `struct link_map` */
    Address name;
    Address dynamic; /* of the module's dynamic section */
} Link;

/* Appends them in the order in which the loader looks for symbols; none for a static program. */
void link_map_read(const MemoryReader *memory, Elf *program, Address bias,
                   GArray *links /* Link */);
