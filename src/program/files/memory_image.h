/* An ELF file rebuilt from a module's memory, for one whose own file is gone. It has the code, the
 * unwind tables, the exported names and the build id, as far as they can be read. */
#pragma once

#include "program/files/elf_file.h"

G_BEGIN_DECLS

/* A descriptor of the file, or -1 where no 64-bit ELF header is mapped at `start`. */
int memory_image_create(const MemoryReader *memory, Address start);

G_END_DECLS
