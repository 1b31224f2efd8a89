/* Finds the file that holds a module's DWARF, where that is kept apart from its code. */
#pragma once

#include "base/progress.h"
#include "config/options.h"
#include "program/files/elf_file.h"

#include <elfutils/libdw.h>

G_BEGIN_DECLS

/* `path` is the module's name in the target, and `file` where `elf` was read. A file from another
 * build is passed over. A server is asked only with --debuginfod. The caller frees the result,
 * which is NULL where there is none. */
char *debug_file_find(Elf *elf, const char *path, const char *file, const Options *options,
                      Progress *progress);
/* The file that dwz has made of what several modules have in common, or NULL. `path` is where
 * `dwarf` was read. The caller frees the result. */
char *debug_file_find_shared(Dwarf *dwarf, const char *path, const SourceMap *source_map);
/* Why --debuginfod can fetch nothing; NULL if it can. */
const char *debug_file_server_fault(void);

G_END_DECLS
