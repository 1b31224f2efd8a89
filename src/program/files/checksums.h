/* The checksums that a compiler took of its source files: DWARF 5 may have them, as MD5. */
#pragma once

#include "program/files/elf_file.h"

enum {
    CHECKSUM_BYTES = 16,
};

/* `folder` may be relative to `unit_folder`, and `name` absolute. */
typedef void ChecksumVisitor(void *payload, const char *unit_folder, const char *folder,
                             const char *name, const uint8_t *checksum);

/* For each file of each line table that has checksums. libdw reads past them. */
void checksums_each(Elf *elf, ChecksumVisitor *visit, void *payload);
