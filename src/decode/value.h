/* Reads the debuggee's objects by member name, for every decoder. Each function takes a failed
 * value and passes its error on, so a chain of steps needs one check, at its end; the error names
 * the step that failed. Every read is bounded. */
#pragma once

#include "decode/debuggee.h"

enum {
    VALUE_TEXT_LIMIT = 4096, /* enough for any name or path */
    VALUE_ELEMENT_LIMIT = 1 << 28,
};

/* Errors and text go into the arena. */
typedef struct {
    Debuggee *debuggee;
    Arena *arena;
} ValueReader;

typedef struct {
    const char *error;
    uint64_t value; /* sign-extended where the type is signed; 0 on failure */
} IntegerValue;

typedef struct {
    const char *error;
    const char *text; /* NUL-ended, of any bytes; NULL on failure */
    size_t length;
} TextValue;

typedef struct {
    const char *error;
    const Type *type; /* of one element */
    Address first;
    uint64_t count; /* 0 on failure */
} Elements;

Value value_at(const Type *type, Address address);
Value value_failed(const ValueReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Looks through bases and anonymous members. `found->offset` counts from the start of `type`.
 * A base is found by its type's name. */
bool type_find_member(Debuggee *debuggee, const Type *type, const char *name, Member *found);
/* Whether it is that template of namespace std, such as "vector", in either standard library. */
bool type_is_std(const Type *type, const char *template_name);

/* The same search, and through pointers and references too. */
Value value_member(const ValueReader *reader, Value value, const char *name);
/* Members in turn, as in "a.b.c". A step may list names, of which the first that exists is
 * taken: "a.old|new.c". */
Value value_path(const ValueReader *reader, Value value, const char *path);
/* Of a pointer, a reference, a std::unique_ptr or a std::shared_ptr. Null is an error. */
Value value_dereference(const ValueReader *reader, Value value);
/* The pointer inside one of those two; any other value stays as it is. */
Value value_raw_pointer(const ValueReader *reader, Value value);
/* The whole object that a polymorphic one, or the target of a pointer to one, is part of. */
Value value_dynamic(const ValueReader *reader, Value value);
/* Of a pointer, or within the bounds of an array, a std::array or a std::vector. */
Value value_index(const ValueReader *reader, Value value, uint64_t index);

/* Of an array, a std::array or a std::vector, or a pointer to one. */
Elements value_elements(const ValueReader *reader, Value value);
Value elements_at(const Elements *elements, uint64_t index);

/* Of an integer, a bit-field, an enum or a pointer. */
IntegerValue value_integer(const ValueReader *reader, Value value);
/* The enumerator's name. */
TextValue value_enum_name(const ValueReader *reader, Value value);
/* The pointer-sized word at an address. */
IntegerValue value_word_at(const ValueReader *reader, Address address);

/* Of a C string, a character array, a std::string or a std::string_view, or a pointer to one of
 * the last three. More than `limit` bytes is an error. */
TextValue value_text(const ValueReader *reader, Value value, size_t limit);
TextValue value_c_string_at(const ValueReader *reader, Address address, size_t limit);
TextValue value_text_at(const ValueReader *reader, Address address, uint64_t length, size_t limit);
