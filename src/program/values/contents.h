/* What a string, a container or a wrapper holds, apart from how its library lays that out. */
#pragma once

#include "program/values/value.h"

G_BEGIN_DECLS

enum {
    /* A longer count is taken for damage. */
    CONTENTS_LIMIT = INT32_MAX,
};

typedef enum {
    CONTENTS_NONE, /* an ordinary type */
    CONTENTS_TEXT,
    CONTENTS_LIST,
    CONTENTS_SET,
    CONTENTS_MAP,
    CONTENTS_TUPLE,
    CONTENTS_HELD,    /* `first`, unless `count` is 0 */
    CONTENTS_POINTER, /* `first` is the plain pointer inside a smart one */
} ContentsKind;

/* A map's has `key` too. Where the two are no pair in memory, `pair` has no type. */
typedef struct {
    Value value;
    Value key;
    Value pair;
} Element;

/* Where a node keeps its links. A list has only the second. */
typedef struct {
    uint32_t left;
    uint32_t right;
    uint32_t parent;
} NodeLinks;

typedef struct Contents Contents;
typedef Element ContentsStep(const ValueReader *reader, Contents *contents);

/* It is its own cursor. `first` has the elements' type, and the error if they cannot be found. */
struct Contents {
    ContentsKind kind;
    Value first;
    uint64_t count;
    /* With CONTENTS_HELD: the wrapper's name where that is shown, or the word for an empty one. */
    const char *label;
    int64_t first_index; /* as in a Type */
    int64_t index_step;
    bool ends_at_zero; /* C's text, whose `count` is only a bound */

    uint64_t index;     /* of the next element */
    ContentsStep *step; /* NULL where they follow `first` in a row */
    bool is_linked;     /* `step` must take them in turn */
    /* For the step. */
    Address node;
    uint64_t offset;
    uint64_t start;
    uint64_t capacity;
    NodeLinks links;
    const Value *items;
};

/* A type of a standard library, by the name that its file's table matches. */
typedef struct LibraryType {
    const char *name;
    Contents (*read)(const ValueReader *reader, Value value);
} LibraryType;

/* The index that the source gives the element at that place. */
static inline int64_t contents_index_at(const Contents *contents, uint64_t place) {
    return (int64_t)((uint64_t)contents->first_index +
                     place * (uint64_t)(contents->index_step ?: 1));
}

/* While `index` is below `count`. After one that fails, all do. */
Element contents_next(const ValueReader *reader, Contents *contents);
void contents_seek(const ValueReader *reader, Contents *contents, uint64_t index);

/* For the libraries' files. A failed number makes a failed result. */
Contents contents_in_row(ContentsKind kind, const Type *element, IntegerValue start,
                         IntegerValue count);
Contents contents_of_range(const Type *element, IntegerValue start, IntegerValue end);
Contents contents_of_bits(const ValueReader *reader, IntegerValue start, IntegerValue count);
/* `blocks` is a table of pointers to `capacity` elements each, of which `start` are skipped. */
Contents contents_in_blocks(const Type *element, IntegerValue blocks, uint64_t capacity,
                            uint64_t start, IntegerValue count);
/* The element follows `header` bytes of each node. A tree's `first` is its leftmost node. */
Contents contents_in_list(ContentsKind kind, const Type *element, IntegerValue first,
                          IntegerValue count, uint32_t link, uint64_t header);
Contents contents_in_tree(ContentsKind kind, const Type *element, IntegerValue first,
                          IntegerValue count, NodeLinks links, uint64_t header);
Contents contents_of_tuple(Arena *arena, GArray *items /* Value */);
Contents contents_held(Value value, const char *label);
Contents contents_optional(Value held, IntegerValue engaged);
/* Of a list that ends at null, and whose nodes begin with their link. */
IntegerValue contents_count_nodes(const ValueReader *reader, IntegerValue first);

/* A member by its path, as `value_follow` takes that. */
Value field_at(const ValueReader *reader, Value value, const char *path);
IntegerValue integer_at(const ValueReader *reader, Value value, const char *path);
/* Of an associative container of C++, by its name. */
ContentsKind set_or_map(Value value);
/* Either gives NULL where the debug info lacks it. */
const Type *target_at(const ValueReader *reader, Value value, const char *path);
const Type *character_of(const ValueReader *reader, const Type *string);

G_END_DECLS
