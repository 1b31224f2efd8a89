/* All that a decoder may know of a program. Nothing here runs its code or writes to it.
 * Addresses are load addresses. Modules, symbols, functions, types and their strings are borrowed
 * and stay valid until the target closes or restarts; one type has one pointer. */
#pragma once

#include "base/arena.h"
#include "model/variable.h"

G_BEGIN_DECLS

typedef struct Debuggee Debuggee;

typedef struct {
    const char *path;       /* as the target knows it */
    const char *file;       /* where ltui reads it */
    const char *debug_path; /* the file that holds its DWARF, for libdw; NULL if none does */
    Address bias;           /* load address minus file address */
    bool is_program;
    bool is_system; /* the C and C++ runtimes and the loader: not worth searching */
} Module;

typedef struct {
    const char *name; /* mangled, with any suffix */
    Address start;
    uint64_t size;
    bool is_code;
    const Module *module;
} Symbol;

typedef struct {
    const char *name;
    Address start;
    Address body; /* past the prologue, where parameters can be read */
    Position declaration;
} Function;

typedef struct {
    Address start;
    Address end;
    bool writable;
    const char *name; /* "[heap]", a path, or NULL */
} Region;

/* One level of the code at an address: an inlined call, or last the function that holds it. */
typedef struct {
    const char *function; /* with namespaces, without return type or parameters */
    const char *symbol;   /* mangled; NULL for an inlined call */
    Position position;    /* the line itself at the innermost level, else the call's site */
} Scope;

typedef struct {
    Address start;
    Address end;
    Position position;
} LineRow;

typedef enum {
    TYPE_OTHER,
    TYPE_INTEGER, /* bool and the character types too */
    TYPE_FLOAT,
    TYPE_ENUM,
    TYPE_POINTER, /* references too */
    TYPE_ARRAY,
    TYPE_STRUCT, /* classes too */
    TYPE_UNION,
    TYPE_FUNCTION,
} TypeKind;

/* Without typedefs and qualifiers. */
typedef struct {
    const char *name; /* with namespaces and template arguments */
    TypeKind kind;
    uint64_t size; /* 0 for void and incomplete types */
    bool is_signed;
} Type;

typedef struct {
    const char *name; /* "" for an anonymous struct or union; a base's is its type's name */
    const Type *type;
    uint64_t offset;
    uint32_t bit_offset; /* within the byte at `offset` */
    uint32_t bit_size;   /* 0 unless it is a bit-field */
    bool is_base;
} Member;

typedef struct {
    const char *name;
    int64_t value;
} Enumerator;

/* An object of the debuggee: in memory, or where it lives in registers, a copy. */
typedef struct {
    const char *error; /* why it cannot be read; the rest then means nothing */
    const Type *type;
    bool in_memory;
    Address address;
    const uint8_t *bytes; /* `type->size` of them, when not in memory */
    uint32_t bit_offset;
    uint32_t bit_size;
} Value;

typedef struct {
    const char *name;
    Value value;
    bool is_parameter;
} NamedValue;

typedef void SymbolVisitor(void *payload, const char *name, Address start, uint64_t size);

typedef struct {
    const char *(*architecture)(Debuggee *debuggee);                    /* "x86_64", "aarch64" */
    const char *(*working_directory)(Debuggee *debuggee, Arena *arena); /* NULL where unknown */

    /* How many bytes could be read from the start. Cheap for a word and for a megabyte alike;
     * code reads as it is in the file, without breakpoint instructions. */
    size_t (*read)(Debuggee *debuggee, Address address, void *buffer, size_t size);
    /* The readable ones, in order of address. */
    void (*regions)(Debuggee *debuggee, Arena *arena, GArray *regions /* Region */);

    void (*modules)(Debuggee *debuggee, GPtrArray *modules /* const Module */);
    /* Every code symbol, by mangled name; fast enough for a large program. */
    void (*each_symbol)(Debuggee *debuggee, const Module *module, SymbolVisitor *visit,
                        void *payload);
    const Symbol *(*symbol_at)(Debuggee *debuggee, Address address);
    /* By mangled name, code or data, in any module. */
    const Symbol *(*find_symbol)(Debuggee *debuggee, const char *name);
    /* From debug info. `name` may be qualified, and has no parameters. */
    const Function *(*function_at)(Debuggee *debuggee, Address address);
    void (*find_functions)(Debuggee *debuggee, const char *name,
                           GPtrArray *functions /* const Function */);
    void (*scopes_at)(Debuggee *debuggee, Address address, GArray *scopes /* Scope */);
    void (*line_rows)(Debuggee *debuggee, Address start, Address end, GArray *rows /* LineRow */);

    const Type *(*find_type)(Debuggee *debuggee, const char *name);
    /* What a pointer points to, or an array's element. */
    const Type *(*type_target)(Debuggee *debuggee, const Type *type);
    const Type *(*type_argument)(Debuggee *debuggee, const Type *type, uint32_t index);
    uint64_t (*type_alignment)(Debuggee *debuggee, const Type *type);
    /* Direct bases, then direct members. */
    const Member *(*type_members)(Debuggee *debuggee, const Type *type, uint32_t *count);
    const Enumerator *(*type_enumerators)(Debuggee *debuggee, const Type *type, uint32_t *count);
    /* The whole object that a polymorphic one is part of; the same value where unknown. */
    Value (*dynamic_value)(Debuggee *debuggee, Value value);
    /* The type of a variable anywhere in the function at that address. Needs no frame. */
    const Type *(*local_type)(Debuggee *debuggee, Address function, const char *name);

    /* Compiler-made variables count too. */
    Value (*frame_variable)(Debuggee *debuggee, Arena *arena, ThreadId thread, uint32_t frame,
                            const char *name);
    void (*frame_variables)(Debuggee *debuggee, Arena *arena, ThreadId thread, uint32_t frame,
                            GArray *values /* NamedValue */);
    Value (*global_variable)(Debuggee *debuggee, Arena *arena, const char *name);
    /* By the processor's name for it, or "pc", "sp", "fp", "cfa", "arg1" and so on. False where it
     * is lost. */
    bool (*frame_register)(Debuggee *debuggee, ThreadId thread, uint32_t frame, const char *name,
                           uint64_t *value);

    /* The value as the variables pane shows it, with the debugger's formatters. */
    Variable (*describe)(Debuggee *debuggee, Arena *arena, const char *name, Value value);
} DebuggeeOps;

struct Debuggee {
    const DebuggeeOps *ops;
};

G_END_DECLS
