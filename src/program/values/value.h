/* An object of the program, as its type lays it out; access.h knows the standard libraries too.
 * Each function takes a failed value and passes its error on, so a chain of steps needs one check,
 * at its end. A failed value keeps its type where that is known. Every read is bounded. */
#pragma once

#include "program/dwarf/type_names.h"
#include "program/program.h"

G_BEGIN_DECLS

/* Errors that are told apart by their address. */
extern const char OPTIMISED_OUT[];
extern const char NOT_MADE_YET[];

/* Errors, text and the types of results go into the arena. */
typedef struct ValueReader {
    Program *program;
    Arena *arena;
} ValueReader;

/* The bytes of an object that lives in registers, or is computed. */
typedef struct {
    const uint8_t *bytes;
    const bool *known; /* for each byte; NULL where all are */
    size_t size;
    /* Where it is the whole of one register. */
    const char *register_name;
    ThreadId thread;
    uint32_t frame;
} ValueCopy;

/* Whether a failure lies in what was asked, rather than in the program's state. */
typedef enum {
    MISUSE_NONE,
    MISUSE_OF_TYPE, /* a compiler might make sense of it */
    MISUSE_OF_NAME,
} Misuse;

typedef struct Value {
    const char *error;
    const Type *type;
    Address address;       /* in memory, or with `copy` an offset into that */
    const ValueCopy *copy; /* NULL where it is in memory */
    uint8_t bit_offset;
    uint8_t bit_size;
    uint8_t misuse;
} Value;

typedef struct NamedValue {
    const char *name;
    Value value;
    bool is_parameter;
    bool is_artificial; /* the compiler's own */
    bool out_of_scope;
    uint32_t line; /* where a native frame's variable is declared, or 0 */
    /* For a row that a decoder or the target words itself: these stand for the value's text and
     * type. */
    const char *text;
    const char *type_name;
    uint64_t handle; /* with those, the target's own, where it has children */
} NamedValue;

typedef struct {
    const char *error;
    uint64_t value; /* sign-extended where the type is signed; 0 on failure */
} IntegerValue;

Value value_at(const Type *type, Address address);
Value value_of_bytes(Arena *arena, const Type *type, const void *bytes, size_t size);
Value value_failed(const ValueReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "T is not a pointer". A value without a type has its own error. */
Value value_is_not(const ValueReader *reader, Value value, const char *wanted);

/* Gives NULL, or why not all of it can be read. */
const char *value_read(const ValueReader *reader, Value value, void *buffer, size_t size);
/* The same for the bits of a scalar, sign-extended where its type is signed. */
const char *value_bits(const ValueReader *reader, Value value, Wide *bits);
const char *value_float(const ValueReader *reader, Value value, long double *number);
/* Of an integer, a bit-field, an enum or a pointer. */
IntegerValue value_integer(const ValueReader *reader, Value value);
/* The pointer-sized word at an address. */
IntegerValue value_word_at(const ValueReader *reader, Address address);

/* What lies so many bytes into it, taken for that type. */
Value value_part(Value whole, const Type *type, uint64_t offset);
Value value_of_member(const ValueReader *reader, Value whole, const Member *member);
/* Looks through bases and anonymous members. A Rust tuple's `__0` is also `0`. */
Value value_field(const ValueReader *reader, Value value, const char *name);
/* The same by type alone, but for virtual bases. `found->offset` counts from the start of `type`.
 */
bool type_find_member(const Type *type, const char *name, Member *found);
/* The first member of that name in it, or in the structs that it is made of. */
Value value_nested(const ValueReader *reader, Value value, const char *name);
/* The word that such a member begins with, whatever wraps that. */
IntegerValue value_nested_word(const ValueReader *reader, Value value, const char *name);

typedef Value ValueStep(const ValueReader *reader, Value value, const char *name);
/* Takes each step of "a.b.c". One may list names, of which the first that exists is taken:
 * "a.old|new.c". */
Value value_follow(const ValueReader *reader, Value value, const char *path, ValueStep *step);

/* Of a plain pointer or a reference. Null is an error. */
Value value_pointee(const ValueReader *reader, Value pointer);
/* The variant that a Rust enum holds, as a struct whose type has the variant's name. Any other
 * value stays as it is. */
Value value_variant(const ValueReader *reader, Value value);

G_END_DECLS
