/* The files that a process has mapped, or had when its core was written. */
#pragma once

#include "base/arena.h"
#include "program/files/elf_file.h"

G_BEGIN_DECLS

/* A run of neighbouring mappings of one file, from its first byte on. */
typedef struct {
    Address start;
    Address first_end; /* of the first mapping, by which /proc names it */
    Address end;
    const char *path;
    bool deleted;      /* the path names another file by now, or none */
    bool has_segments; /* mapped in parts, as the loader does and a reader of data does not */
} Mapping;

/* Both append in order of address, and nothing where they cannot be read. */
void mappings_of_process(int pid, Arena *arena, GArray *mappings);
void mappings_of_core(const char *path, Arena *arena, GArray *mappings);

/* A path that leads to the very file which is mapped, or NULL. `pid` is 0 for a process that is not
 * alive on this machine, and `root` NULL where its paths are this machine's. */
char *mapping_find_file(const Mapping *mapping, const MemoryReader *memory, int pid,
                        const char *root);

G_END_DECLS
