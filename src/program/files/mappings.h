/* The files that a process has mapped, or had when its core was written. */
#pragma once

#include "base/arena.h"
#include "config/options.h"
#include "program/files/elf_file.h"

G_BEGIN_DECLS

/* A line of /proc/PID/maps. */
typedef struct {
    Address start;
    Address end;
    uint64_t offset;
    char mode[sizeof "rwxp"];
    const char *name; /* a path, "[heap]" and the like, or NULL */
} Area;

/* A run of neighbouring mappings of one file, from its first byte on. */
typedef struct {
    Address start;
    Address first_end; /* of the first mapping, by which /proc names it */
    Address end;
    const char *path;
    bool deleted;      /* the path names another file by now, or none */
    bool has_segments; /* mapped in parts, as the loader does and a reader of data does not */
} Mapping;

/* These append in order of address, and nothing where they cannot be read. */
void areas_of_process(int pid, Arena *arena, GArray *areas);
void mappings_of_areas(const GArray *areas, Arena *arena, GArray *mappings);
void mappings_of_process(int pid, Arena *arena, GArray *mappings);
void mappings_of_core(const char *path, Arena *arena, GArray *mappings);

/* A path that leads to the very file which is mapped, or NULL. `pid` is 0 for a process that is not
 * alive on this machine. */
char *mapping_find_file(const Mapping *mapping, const MemoryReader *memory, int pid,
                        const Options *options);

G_END_DECLS
