/* The values of a language whose objects carry their own types, as Python's do. Its decoder makes
 * one Type for them all, which points here. Such a Value's address is that of the object. */
#pragma once

#include "program/values/contents.h"

G_BEGIN_DECLS

typedef struct ObjectModel {
    /* Appends it in the language's notation. Gives NULL, or why none of it can be read. */
    const char *(*spell)(Value object, GString *text, size_t limit);
    const char *(*type_name)(Value object);
    /* Of a container; else CONTENTS_NONE. */
    Contents (*elements)(Value object);
    /* Appends those that a pane lists. */
    void (*attributes)(Value object, GArray *attributes /* NamedValue */);
    /* Also finds one that is not listed. */
    Value (*member)(const ValueReader *reader, Value object, const char *name);
    /* The number or the text that it is, as a copy with a type of C's; any other stays as it is. */
    Value (*plain)(const ValueReader *reader, Value object);
    /* An operator whose meaning is not C's; also "[]", "len" and "bool". Either operand may be of
     * another type, or empty. With a result that has no type or error, C's applies to plain ones.
     */
    Value (*operate)(const ValueReader *reader, const char *word, Value left, Value right);
    void *payload;
} ObjectModel;

/* NULL for any other value, and for a failed one. */
static inline const ObjectModel *value_model(Value value) {
    return value.type && !value.error ? value.type->objects : NULL;
}

static inline Value value_plain(const ValueReader *reader, Value value) {
    return value_model(value) ? value_model(value)->plain(reader, value) : value;
}

G_END_DECLS
