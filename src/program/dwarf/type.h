/* The types of C, C++, Rust and Chapel. Each lasts as long as the DWARF that it came from, or as
 * the arena in which it was made. Two units each have their own copy of a type: compare with
 * `type_equal`. */
#pragma once

#include "program/dwarf/units.h"

G_BEGIN_DECLS

typedef unsigned __int128 Wide;

typedef enum {
    TYPE_OTHER,   /* void too */
    TYPE_INTEGER, /* bool and the character types too */
    TYPE_FLOAT,
    TYPE_ENUM,
    TYPE_POINTER, /* references too */
    TYPE_ARRAY,
    TYPE_STRUCT, /* classes and Rust's enums with fields too */
    TYPE_UNION,
    TYPE_FUNCTION,
} TypeKind;

typedef struct Type Type;

typedef struct {
    const char *name; /* "" for a base, and for an anonymous struct or union */
    const Type *type;
    uint64_t offset;     /* of a virtual base: where the vtable has that, backwards */
    uint32_t bit_offset; /* within the byte at `offset` */
    uint32_t bit_size;   /* 0 unless it is a bit-field */
    bool is_base;
    bool is_virtual;
    Dwarf_Die die;
} Member;

typedef struct {
    const char *name;
    int64_t value;
} Enumerator;

/* Of a Rust enum. The member is a struct whose type has the variant's name. */
typedef struct {
    Member member;
    bool has_tag; /* else it holds wherever no other does, unless it is uninhabited */
    Wide tag;
} Variant;

/* A typedef or a qualified type is a copy of the bare one, but for `declared`. */
struct Type {
    TypeKind kind;
    uint64_t size;   /* 0 for void and incomplete types */
    uint64_t length; /* of an array; 0 where it is unknown */
    bool is_signed;
    bool is_boolean;
    bool is_character; /* not `signed char` or `unsigned char`, which are numbers */
    bool is_reference; /* in Rust a `Box` too */
    bool is_text;      /* an array that is a whole string, zeros and all, as Rust's `str` */
    bool is_incomplete;
    bool is_rust;
    bool is_chapel;
    bool has_variants;
    /* Of an array of Chapel's; the step is 0 for any other. */
    int64_t first_index;
    int64_t index_step;
    const struct ObjectModel *objects; /* of a decoder's, whose values have their types in them */

    DebugInfo *info; /* NULL for a type that ltui made */
    Dwarf_Die die;
    DebugInfo *declared_in;
    Dwarf_Die declared;
    const char *declared_name; /* kept for type_names.c */
    struct TypeDetails *details;
};

/* What is read on demand, and shared by a type and its typedefs. */
typedef struct TypeDetails {
    const char *name;
    const Type *target;
    const Member *members;
    uint32_t member_count;
    const Enumerator *enumerators;
    const Variant *variants;
    uint32_t choice_count; /* of those two */
    Member tag;
    bool is_read;
    const struct LibraryType *library; /* kept for values/library.c */
} TypeDetails;

/* What that entry's DW_AT_type names; void where it has none. */
const Type *type_of_entry(DebugInfo *info, Dwarf_Die *entry);
const Type *type_of_die(DebugInfo *info, Dwarf_Die *die);
/* By its qualified name; NULL where this file does not define it. */
const Type *type_find(DebugInfo *info, const char *name);
/* The Rust type behind a `dyn` that has the vtable at this address of the file; or NULL. */
const Type *type_of_vtable(DebugInfo *info, Address vtable);

/* For constants and results. `model` gives the kind, the size and the flags. */
const Type *type_new(Arena *arena, Type model, const char *name);
const Type *type_new_pointer(Arena *arena, const Type *target);
const Type *type_new_array(Arena *arena, const Type *element, uint64_t length, bool is_text);

/* What a pointer points to, or an array's element; else NULL. To complete a class that is only
 * declared can take a search of the whole program, which `type_target_kind` never makes. */
const Type *type_target(const Type *type);
TypeKind type_target_kind(const Type *type);
/* Each is NULL where there is none. */
const Type *type_argument(const Type *type, uint32_t index);
const Type *type_nested(const Type *type, const char *name);
uint64_t type_alignment(const Type *type);

/* Direct bases, then direct members. `type` may be NULL. */
const Member *type_members(const Type *type, uint32_t *count);
const Enumerator *type_enumerators(const Type *type, uint32_t *count);
const Variant *type_variants(const Type *type, uint32_t *count);
/* The member that tells a Rust enum's variant; NULL where only one can be. */
const Member *type_tag(const Type *type);
/* The variant that this tag stands for, or NULL. */
const Variant *type_variant(const Type *type, Wide tag);

/* Whether it or a base has anything of that name, such as a method or a static member. */
bool type_declares(const Type *type, const char *name);
/* Of Chapel: whether it points to an instance of a class. */
bool type_is_chapel_class(const Type *type);
bool type_has_destructor(const Type *type);
bool type_is_polymorphic(const Type *type);
/* Its last name alone, which costs no index; "" where it has none. */
const char *type_bare_name(const Type *type);

G_END_DECLS
