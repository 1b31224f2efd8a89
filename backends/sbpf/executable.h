/* An SBPF program: its code, and whatever symbols and DWARF it has. */
#pragma once

#include "sbpf/code.h"
#include "target/target.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Bytes;

/* The inlined calls at an address and the function around them, innermost first. Never empty:
 * without DWARF there is one, which at best has a name. */
typedef struct {
    const Scope *at;
    uint32_t count;
} Scopes;

typedef struct {
    const char *path; /* interned; NULL for code that was read from a VM */
    Code *code;
    bool code_is_borrowed;
    bool is_anchors;
    Bytes text; /* as in the file or the VM; a file of debug info alone has only its size */
    uint64_t text_offset; /* in the file */
    Bytes constants;      /* from v3 on */
    /* NULL without a file. Its bias is what the VM adds to make a pointer. */
    Module *module;
    char *hash;                /* NULL until it is asked about */
    GHashTable *named_scopes;  /* by address, where only a symbol can name the function */
    GHashTable *frame_layouts; /* by a unit's entry; see frame_size.c */
} Executable;

Executable *executable_open(const char *path, const TargetSetup *setup, GError **error);
/* `text` is as a VM's loader left it, or empty. */
Executable *executable_from_memory(int version, Address start, Address entry, Bytes text);
void executable_free(Executable *executable);

/* Gives a file of debug info alone the code of its build; `from` must outlive it. */
void executable_borrow_code(Executable *executable, const Executable *from);

/* SHA-256, in lower case. */
bool executable_has_hash(Executable *executable, const char *hash);
/* Whether the two files come from one build. */
bool executable_same_code(const Executable *a, const Executable *b);
/* Mangled and interned; or NULL. */
const char *executable_symbol_at(const Executable *executable, Address address);
/* The function's name from its symbol, interned; or NULL. */
const char *executable_function_at(const Executable *executable, Address address);
Scopes executable_scopes_at(const Executable *executable, Address address);
