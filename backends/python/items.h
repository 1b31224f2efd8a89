/* What containers hold, and objects' attributes. */
#pragma once

#include "python/objects.h"

/* It is its own cursor. */
typedef struct {
    Kind kind; /* KIND_OTHER for what is no container */
    uint64_t count;
    const char *error; /* why the rest cannot be read */
    Address key;       /* in a dict, of the item that was last taken */
    Address value;

    uint64_t taken;
    uint64_t place;
    Address node;

    Address table;
    uint64_t capacity;
    Address keys;
    uint32_t stride;
    Address values; /* of a dict that shares its keys */
} Items;

static inline bool kind_has_items(Kind kind) {
    return kind >= KIND_TUPLE && kind <= KIND_ORDERED_DICT;
}
static inline bool kind_has_keys(Kind kind) {
    return kind == KIND_DICT || kind == KIND_ORDERED_DICT;
}

Items items_of(Python *python, Address object);
/* In the order in which Python iterates. False at the end, and after an error. */
bool items_next(Python *python, Items *items);
/* Of a tuple; 0 past its end. */
Address tuple_item(Python *python, Address tuple, uint64_t index);
/* By a key that is a str; 0 where there is none. */
Address dict_find(Python *python, Address dict, const char *key);

typedef struct {
    const char *name;
    Address value;
} Attribute;

/* Appends the first `limit` of those that the object itself stores. Gives NULL, or why not all can
 * be read. */
const char *attributes_list(Python *python, Address object, uint32_t limit,
                            GArray *attributes /* Attribute */);
/* By a path such as "a.b"; 0 where there is none. */
Address attribute_of(Python *python, Address object, const char *path);
/* One that a class, or a base, defines; 0 where there is none. */
Address class_attribute(Python *python, Address type, const char *name);
