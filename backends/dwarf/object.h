/* An object of a program, as its DWARF type lays it out. Each function passes a failure on, so
 * that a chain of them needs one check at its end. */
#pragma once

#include "model/frame.h"
#include "program/die.h"

typedef struct {
    /* All of the bytes, or else the reason why not, such as "<unmapped>", which lives for ever. */
    const char *(*read)(void *payload, Address address, void *buffer, size_t size);
    void *payload;
} ObjectMemory;

/* For an object that lives in registers or is computed. */
typedef struct {
    const uint8_t *bytes;
    const bool *known; /* for each byte */
    size_t size;
} ObjectCopy;

typedef struct {
    const char *error; /* why it cannot be read, such as "<optimised out>"; lives for ever */
    Dwarf_Die type;    /* as declared; its `addr` is NULL where there is none */
    const ObjectMemory *memory;
    const ObjectCopy *copy;
    Address address;     /* in memory, or with `copy` an offset into that */
    uint32_t bit_offset; /* from `address`, of a bit-field */
    uint32_t bit_size;
    uint32_t dimension; /* of an array type: how many indices are already applied */
} DwarfObject;

/* Elements in a row: an array, or Rust's slice, `str`, `Vec` or `String`. */
typedef struct {
    DwarfObject first;
    uint64_t length;
    uint64_t stride;
    bool is_text; /* UTF-8, or C's characters */
} Sequence;

#define OBJECT_OPTIMISED_OUT "<optimised out>"

/* Its type without typedefs and qualifiers, and that type's tag; 0 where there is none. */
int object_bare_type(const DwarfObject *object, Dwarf_Die *type);

/* Each gives NULL, or the reason for its failure. */
const char *object_read(const DwarfObject *object, void *buffer, size_t size);
/* An integer, enumeration or pointer of up to 8 bytes; a signed one is sign-extended. */
const char *object_number(const DwarfObject *object, uint64_t *number);
bool object_is_signed(const DwarfObject *object);
/* Whether its type is C's plain `char`. */
bool object_is_character(const DwarfObject *object);

/* `member` is a DW_TAG_member of the object's type. */
DwarfObject object_member_at(const DwarfObject *object, Dwarf_Die *member);
DwarfObject object_member(const DwarfObject *object, const char *name);
DwarfObject object_pointee(const DwarfObject *pointer);

/* Whether it is a Rust enum with fields, as an `Option` and an async function's state are. */
bool object_has_variants(const DwarfObject *object);
/* The variant that it holds, as a struct whose type has the variant's name. */
DwarfObject object_variant(const DwarfObject *object);

/* What Rust's `Rc`, `Arc`, `RefCell`, `Cell` or `UnsafeCell` holds. False for any other type. */
bool object_contents(const DwarfObject *object, DwarfObject *contents);

/* False for any other type. If its bounds cannot be read, `first.error` says why. */
bool object_sequence(const DwarfObject *object, Sequence *sequence);
DwarfObject sequence_element(const Sequence *sequence, uint64_t index);
