/* Values as their programmer thinks of them: through pointers, smart pointers and other wrappers,
 * with the strings and containers of the standard libraries opened. */
#pragma once

#include "program/values/contents.h"

G_BEGIN_DECLS

enum {
    VALUE_TEXT_LIMIT = 4096, /* enough for any name or path */
};

typedef struct {
    const char *error;
    const char *text; /* NUL-ended, of any bytes; wide characters become UTF-8. NULL on failure */
    size_t length;
    bool is_cut;
} TextValue;

/* Of an array or a type of a library; CONTENTS_NONE for any other. */
Contents value_contents(const ValueReader *reader, Value value);
/* Past references, and wrappers that hold something, such as an optional or an `Arc`. */
Value value_unwrapped(const ValueReader *reader, Value value);
/* The pointer inside a smart pointer of C++; any other value stays as it is. */
Value value_raw_pointer(const ValueReader *reader, Value value);
/* Of a pointer of any kind, or a wrapper. Null is an error. */
Value value_dereference(const ValueReader *reader, Value value);
/* The whole object that a polymorphic one, or the target of a pointer to one, is part of. */
Value value_dynamic(const ValueReader *reader, Value value);

/* Through all of these, and in the variant that a Rust enum holds. */
Value value_member(const ValueReader *reader, Value value, const char *name);
/* Members in turn, as `value_follow` takes them. */
Value value_path(const ValueReader *reader, Value value, const char *path);
/* Of a pointer, or within the bounds of an array or a container. */
Value value_index(const ValueReader *reader, Value value, uint64_t index);
/* Of an array or a container, or a pointer to one. `first.error` tells of a failure. */
Contents value_elements(const ValueReader *reader, Value value);

/* The enumerator's name, or the variant's. */
TextValue value_enum_name(const ValueReader *reader, Value value);
/* Of a string of any kind, or a pointer to one: its first `limit` characters. */
TextValue value_text_start(const ValueReader *reader, Value value, size_t limit);
TextValue contents_text(const ValueReader *reader, Contents contents, size_t limit);
/* For these, more than `limit` is an error. */
TextValue value_text(const ValueReader *reader, Value value, size_t limit);
TextValue value_c_string_at(const ValueReader *reader, Address address, size_t limit);
TextValue value_text_at(const ValueReader *reader, Address address, uint64_t length, size_t limit);

G_END_DECLS
