/* libdw's handle on a module's DWARF, with the files that go with it. One thread may use it. */
#pragma once

#include "base/progress.h"
#include "program/dwarf/split_units.h"
#include "program/files/elf_file.h"

typedef struct DwarfFile {
    Elf *elf; /* with its sections inflated */
    Dwarf *dwarf;
    struct DwarfFile *shared; /* what dwz has moved out of it; or NULL */
    SplitUnits *split_units;
    GArray *roots; /* Dwarf_Die, of each unit; a split one's is its skeleton */

    const char *path;        /* of the file that has the DWARF */
    const char *module_path; /* of the one that has the code */
    const SourceMap *source_map;
} DwarfFile;

/* Takes `elf`, whose bytes must be writable. The rest must outlive the result, which is NULL where
 * there is no DWARF. */
DwarfFile *dwarf_file_open(Elf *elf, const char *path, const char *module_path,
                           const SourceMap *source_map, Progress *progress);
/* Another handle on the same bytes, for another thread; NULL where there can be none. */
DwarfFile *dwarf_file_share(const DwarfFile *file);
void dwarf_file_close(DwarfFile *file);

/* Gives back the memory that reading its entries has taken. */
void dwarf_file_release_pages(const DwarfFile *file);
