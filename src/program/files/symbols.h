/* A module's symbol table, by address and by name. */
#pragma once

#include "program/architecture.h"

#include <elfutils/libdwfl.h>

G_BEGIN_DECLS

typedef struct {
    Address start;
    const char *name; /* mangled, with any suffix */
    const struct Module *module;
    uint32_t size;
    bool is_code : 1; /* false for data, and for a stub, which has the name of its function */
    bool is_stub : 1;
    uint32_t rank : 8; /* among its aliases; the highest names the address */
    uint32_t name_hash : 22;
} Symbol;

typedef struct Symbols Symbols;
typedef void SymbolVisitor(void *payload, const char *name, Address start, uint64_t size);

Symbols *symbols_read(Dwfl_Module *file, const struct Module *owner, Address bias,
                      const Architecture *architecture);
void symbols_free(Symbols *symbols);
/* Every function, aliases too, by address. */
void symbols_each(const Symbols *symbols, SymbolVisitor *visit, void *payload);
const Symbol *symbols_at(const Symbols *symbols, Address address);
/* Whether it has any of these NULL-ended names, be it as a stub. */
bool symbols_mention(const Symbols *symbols, const char *const *names);
/* Never a stub. */
const Symbol *symbols_named(const Symbols *symbols, const char *name);

G_END_DECLS
