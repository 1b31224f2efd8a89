/* One ELF file of a program: the program itself, or a library. It is opened once, and its symbols,
 * DWARF and unwind tables are read when they are first needed. Addresses are load addresses. */
#pragma once

#include "config/options.h"
#include "program/dwarf/units.h"
#include "program/files/symbols.h"

G_BEGIN_DECLS

typedef struct Module {
    const char *path;       /* as the target knows it */
    const char *file;       /* where ltui reads it */
    const char *debug_path; /* the file that holds its DWARF; NULL if none does */
    Address bias;           /* load address minus file address */
    Address start;
    Address end;
    Address code_start;
    Address code_end;
    bool is_program;
    bool is_system;  /* the C and C++ runtimes and the loader: not worth searching */
    bool lacks_code; /* as a library does that a core only names */
    Elf *elf;
    struct ModuleReader *reader;
} Module;

/* Takes `elf`. The paths are interned. */
Module *module_new(Elf *elf, const char *path, const char *file, Address bias,
                   const Architecture *architecture, const DebugInfoSetup *setup);
void module_free(Module *module);
/* For a module without DWARF. What was read before stays valid. */
void module_use_debug_file(Module *module, const char *path);
/* Whether to look for one at once. Reading the C library's is over half of a launch. */
bool module_wants_debug_file(const Module *module, const Options *options);
/* False where it has one already, or there is none. */
bool module_find_debug_file(Module *module, const Options *options);

/* NULL where it has none. `module` may be NULL. */
DebugInfo *module_debug_info(const Module *module);
Symbols *module_symbols(const Module *module);

/* Its code and constants, from its file. Gives how many bytes there are. `module` may be NULL. */
size_t module_read(const Module *module, Address address, void *buffer, size_t size);
/* The unwind table's row for that instruction; NULL where there is none. */
Dwarf_Frame *module_unwind_row(const Module *module, Address pc);

G_END_DECLS
