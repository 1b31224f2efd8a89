/* The source files that a unit's line table names. libdw would first run all of its lines, and it
 * reads past the checksums. */
#pragma once

#include "program/dwarf/die.h"

enum {
    CHECKSUM_BYTES = 16,
};

typedef struct {
    const char *name;        /* may be absolute */
    const char *folder;      /* may be relative to the unit's, or empty */
    const uint8_t *checksum; /* the MD5 of what was compiled; or NULL */
} LineFile;

/* Replaces the contents of `files`. False where the table is of a form that cannot be read. */
bool line_files_read(Dwarf_Die *root, GArray *files /* LineFile */);
/* As the compiler knew it. The caller frees it. */
char *line_file_path(Dwarf_Die *root, const LineFile *file);
