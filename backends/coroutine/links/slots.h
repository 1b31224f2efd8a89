/* The places in a promise, or in what it points to, that could lead to an awaiter, worked out once
 * from its type. */
#pragma once

#include "coroutine/functions/catalog.h"
#include "program/values/access.h"

#include <string.h>

typedef enum {
    SLOT_HANDLE,  /* a std::coroutine_handle */
    SLOT_PROMISE, /* a pointer to a promise, or to a base of one */
    SLOT_OPAQUE,  /* a void pointer or an atomic word, which may be anything */
    SLOT_OBJECT,  /* a pointer to an object that holds handles */
    SLOT_NEXT,    /* in such an object, a pointer to another of its type */
    SLOT_POINTER, /* to any other class */
    SLOT_CONTAINER,
    SLOT_CALLBACK, /* a type-erased callable, any of whose words may be a capture */
} SlotKind;

enum {
    SLOT_GUARD_LIMIT = 2,
    CALLBACK_WORDS = 32,
    SLOT_EXTENT_LIMIT = 4096,     /* bytes at the start of an object in which slots are sought */
    SLOT_ELEMENT_LIMIT = 1 << 20, /* of one container */
};

/* The slot holds something only while this byte has this value: an optional's or variant's tag. */
typedef struct {
    uint32_t offset;
    uint8_t value;
} SlotGuard;

typedef struct Slots Slots;

typedef struct {
    SlotKind kind;
    uint32_t offset;
    uint32_t member; /* the same for the elements of one array */
    SlotGuard guards[SLOT_GUARD_LIMIT];
    uint32_t guard_count;
    uint32_t base_offset; /* SLOT_PROMISE: where its target lies in a promise */
    const Type *type; /* of a container or a callback, or of what a pointer points to; NULL if that
                         is ambient */
    const Slots *target; /* SLOT_OBJECT: the object's; SLOT_CONTAINER: an element's */
} Slot;

struct Slots {
    const Slot *slots;
    uint32_t count;
    uint32_t extent; /* how many of the object's bytes they need */
};

/* Whether a member or a variable is by its name a service that many tasks share, such as an
 * executor or a stop source. That holds other tasks' handles, and is no way to an awaiter. */
bool is_ambient_name(const char *name, const Type *type);

/* std::function and its like, which keep a small callable in bytes that have no type. */
bool is_callback(const Type *type);
/* Returns how many it has read: none of an empty one, which keeps its old captures. */
size_t callback_words(const ValueReader *reader, Value callback, Address words[CALLBACK_WORDS]);

/* Kept in the catalog. */
const Slots *slots_of(Catalog *catalog, const Type *type);

static inline bool slots_have(const Slots *slots, SlotKind kind) {
    for (uint32_t i = 0; i < slots->count; i++) {
        if (slots->slots[i].kind == kind) {
            return true;
        }
    }
    return false;
}

/* `bytes` are the object's, up to the extent. */
static inline bool slot_is_engaged(const Slot *slot, const uint8_t *bytes) {
    for (uint32_t i = 0; i < slot->guard_count; i++) {
        if (bytes[slot->guards[i].offset] != slot->guards[i].value) {
            return false;
        }
    }
    return true;
}

static inline Address slot_word(const Slot *slot, const uint8_t *bytes) {
    Address word = 0;
    memcpy(&word, bytes + slot->offset, sizeof word);
    return word;
}

typedef struct {
    const Slot *slot;
    uint32_t member;
    Address value;
} SlotValue;

/* Appends what the object's slots hold, null or not, with each container as its elements, and
 * each callback as its address. False if some of it cannot be read. */
bool slots_read(const Slots *slots, const ValueReader *reader, Address object,
                GArray *values /* SlotValue */);
