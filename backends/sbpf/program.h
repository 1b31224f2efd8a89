/* An SBPF program: its code, and whatever symbols and DWARF it has. */
#pragma once

#include "program/debug_info.h"
#include "sbpf/code.h"

typedef struct {
    Address start;
    uint64_t size;
    const char *mangled; /* interned */
} ProgramSymbol;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Bytes;

typedef struct Program {
    const char *path; /* interned; NULL for code that was read from a VM */
    Code *code;
    bool code_is_borrowed;
    Bytes text; /* as in the file or the VM; a file of debug info alone has only its size */
    uint64_t text_offset; /* in the file */
    Bytes constants;      /* from v3 on */
    GArray *symbols;      /* ProgramSymbol: functions, by address */
    bool has_dwarf;
    DebugInfo *info; /* NULL until `program_read_dwarf`, and where the DWARF is broken */

    GBytes *image;
    Elf *elf;
    char *hash; /* NULL until it is asked about */
} Program;

Program *program_open(const char *path, GError **error);
/* Takes `text`, which is as a VM's loader left it, or empty. */
Program *program_from_memory(int version, Address start, Address entry, GBytes *text);
void program_free(Program *program);
void program_read_dwarf(Program *program, const SourceMap *source_map);
/* Gives a file of debug info alone the code of its build; `from` must outlive it. */
void program_borrow_code(Program *program, const Program *from);

/* SHA-256, in lower case. */
bool program_has_hash(Program *program, const char *hash);
/* Whether the two files come from one build. */
bool program_same_code(const Program *a, const Program *b);
const ProgramSymbol *program_symbol_at(const Program *program, Address address);
/* The function's name from its symbol, interned; or NULL. */
const char *program_function_at(const Program *program, Address address);
/* Innermost first, and never empty: without DWARF there is one, which at best has a name. */
GArray *program_scopes_at(const Program *program, Address address);
