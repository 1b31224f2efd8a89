/* Debug info whose sections are compressed, as distributions ship it. libelf would inflate all of
 * it at every start, on one core and into the heap. */
#pragma once

#include "base/progress.h"
#include "program/files/elf_file.h"

/* A file that has the DWARF sections of `elf` as plain bytes, from the cache if they are there.
 * NULL where none is compressed by zlib, or where they are damaged. */
Elf *inflate_debug_sections(Elf *elf, Progress *progress);
