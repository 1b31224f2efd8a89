/* ELF files: opening one, its sections, and whether it is the one that a process has mapped. */
#pragma once

#include "model/frame.h"

#include <gelf.h>

G_BEGIN_DECLS

typedef struct {
    /* True if all of it could be read. */
    bool (*read)(void *payload, Address address, void *buffer, size_t size);
    void *payload;
} MemoryReader;

/* A private mapping, which `elf_end` releases. NULL where it is no ELF file. */
Elf *elf_file_open(const char *path);
/* The same, read whole: for a small file that may be rewritten in place meanwhile. */
Elf *elf_file_read(const char *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* NULL where there is none. `header` may be NULL. */
Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header);
/* Its bytes, decompressed; NULL where it is missing or takes no room in the file. */
Elf_Data *section_contents(Elf *elf, const char *name);

/* Gives back the pages of bytes that were never written to. Reading them again brings them back. */
void elf_file_release_pages(const void *bytes, size_t size);

typedef void NoteVisitor(void *payload, uint32_t type, const char *bytes, size_t size);
/* Those of its segments, as a core has them. The bytes may lie at any alignment. */
void elf_file_each_note(Elf *elf, NoteVisitor *visit, void *payload);

/* In hexadecimal; empty where there is none. The caller frees these. */
char *elf_file_build_id(Elf *elf);
char *elf_file_spell_id(const void *bytes, size_t size);

/* Where its first byte would be loaded without a bias. */
Address elf_file_base(Elf *elf);

typedef enum {
    FILE_MATCH_NONE,
    FILE_MATCH_UNREADABLE, /* the memory that would tell is not there */
    FILE_MATCH_LAYOUT,     /* it has no build id, and its segments agree */
    FILE_MATCH_BUILD_ID,
} FileMatch;

/* Compares a file with the one whose first byte is mapped at `start`. */
FileMatch elf_file_match(Elf *elf, const MemoryReader *memory, Address start);

G_END_DECLS
