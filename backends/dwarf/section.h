/* The sections of an ELF file, by name. */
#pragma once

#include <gelf.h>

/* NULL where there is none. `header` may be NULL. */
Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header);
/* Its bytes; NULL where it is missing or takes no room in the file. */
Elf_Data *section_contents(Elf *elf, const char *name);
