/* The places in a promise that could lead to an awaiter, worked out once from its type. */
#pragma once

#include "program/values/access.h"

#include <string.h>

typedef enum {
    SLOT_HANDLE,  /* a std::coroutine_handle */
    SLOT_PROMISE, /* a pointer to a promise, or to a base of one */
    SLOT_OPAQUE,  /* a void pointer or an atomic word, which may be anything */
    SLOT_OBJECT,  /* a pointer to an object that holds handles */
    SLOT_NEXT,    /* in such an object, a pointer to another of its type */
    SLOT_VECTOR,
    SLOT_CALLBACK,  /* not null in a std::function that is set */
    SLOT_CONTAINER, /* of handles, and of a kind that cannot be read */
} SlotKind;

enum {
    SLOT_GUARD_LIMIT = 2,
    SLOT_EXTENT_LIMIT = 4096,     /* bytes at the start of an object in which slots are sought */
    SLOT_ELEMENT_LIMIT = 1 << 20, /* of one vector */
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
    const Type *type;     /* SLOT_VECTOR: the vector's */
    const Slots *target;  /* SLOT_OBJECT: the object's; SLOT_VECTOR: an element's */
} Slot;

struct Slots {
    const Slot *slots;
    uint32_t count;
    uint32_t extent; /* how many of the object's bytes they need */
};

const Slots *slots_of_promise(Program *program, Arena *arena, const Type *promise);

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

/* Appends what the object's slots hold, null or not, with each vector as its elements. False if
 * some of it cannot be read. */
bool slots_read(const Slots *slots, const ValueReader *reader, Address object,
                GArray *values /* SlotValue */);
