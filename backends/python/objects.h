/* Objects: their classes, and the plain ones' values. Any address may be given, null too. */
#pragma once

#include "python/interpreter.h"

/* The built-in class that a class is, or derives from. */
typedef enum {
    KIND_DAMAGED, /* no object is there */
    KIND_OTHER,
    KIND_NONE,
    KIND_CONSTANT, /* Ellipsis and NotImplemented */
    KIND_BOOL,
    KIND_INT,
    KIND_FLOAT,
    KIND_COMPLEX,
    KIND_STR,
    KIND_BYTES,
    KIND_BYTEARRAY,
    KIND_TUPLE,
    KIND_LIST,
    KIND_DEQUE,
    KIND_SET,
    KIND_FROZENSET,
    KIND_DICT,
    KIND_ORDERED_DICT,
    KIND_RANGE,
    KIND_SLICE,
    KIND_TYPE,
    KIND_MODULE,
    KIND_EXCEPTION,
    KIND_FUNCTION,
    KIND_METHOD,
    KIND_BUILTIN,
    KIND_DESCRIPTOR,
    KIND_CELL,
    KIND_CODE,
    KIND_GENERATOR, /* coroutines and asynchronous generators too */
    KIND_FORWARDER, /* an awaitable that only drives its first member */
    KIND_WEAK_REFERENCE,
    KIND_FUTURE,
    KIND_TASK,
    KIND_LOCK,
    KIND_RLOCK,
    KIND_SIMPLE_QUEUE,
    KIND_SOCKET,
} Kind;

typedef struct Class {
    Address address;
    const char *name;
    Kind kind;
    bool is_builtin; /* it is the class of its kind itself */
    uint64_t flags;
    uint64_t size;
} Class;

enum {
    CLASS_HAS_INLINE_VALUES = 1 << 2,
    CLASS_HAS_MANAGED_DICT = 1 << 4,
    CLASS_IS_IMMUTABLE = 1 << 8,
    CLASS_IS_ON_HEAP = 1 << 9,
    BASE_LIMIT = 64,
};

/* Never NULL. */
const Class *class_at(Python *python, Address type);
const Class *class_of(Python *python, Address object);
static inline Kind kind_of(Python *python, Address object) {
    return class_of(python, object)->kind;
}
/* The nth word after the object's head. */
static inline Address object_member(Python *python, Address object, uint64_t index) {
    return python_word(python, object + OBJECT_BODY + index * WORD);
}
/* The object in a slot of a frame; 0 where that has none. */
Address object_in_slot(Python *python, Address slot);

/* Where a str, a bytes or a bytearray has its characters. `width` is 0 for any other. */
typedef struct {
    Address start;
    uint64_t length;
    uint32_t width;
} Characters;

Characters characters_of(Python *python, Address object);
/* A new array of the first so many; NULL where they cannot be read. */
gunichar *characters_read(Python *python, Characters characters, uint64_t count);
/* A str as UTF-8, in the arena; NULL where it is none, or longer than `limit` characters. */
const char *object_text(Python *python, Arena *arena, Address object, uint64_t limit);
/* The same for a name or a path, in the stop's arena. */
const char *object_name(Python *python, Address object);
bool object_is_text(Python *python, Address object, const char *ascii);
/* A C string of a name's length; NULL where it is not printable. */
const char *python_c_name(Python *python, Address address);

/* An int: digits of 30 bits, the least first. */
typedef struct {
    Address start;
    uint64_t count;
    bool is_negative;
} Digits;

enum {
    DIGIT_BITS = 30,
};

Digits digits_of(Python *python, Address object);
/* Each is false for another kind of object, and the first for an int that does not fit. */
bool object_integer(Python *python, Address object, int64_t *number);
bool object_real(Python *python, Address object, double *number);
