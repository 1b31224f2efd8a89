/* What a frame's body, all of it but the promise, says of a suspected link. A body holds stale and
 * unrelated pointers, so the body of a user's coroutine confirms a link and never starts one. */
#pragma once

#include "coroutine/frames/frame.h"

enum {
    EVIDENCE_BYTE_LIMIT = 16 * 1024, /* of one frame */
    LOWEST_POINTER = 4096,
    ADDRESS_BITS = 56,
};

static inline bool may_be_pointer(Address word) {
    return word >= LOWEST_POINTER && word % sizeof(Address) == 0 && word >> ADDRESS_BITS == 0;
}

bool frame_contains(const CoroutineFrame *frame, Address address);

bool frame_promise_has(const CoroutineFrame *frame, Address address);

/* Appends the body's words. */
void frame_body_words(const CoroutineFrame *frame, GArray *words /* Address */);
/* Only those that its ramp is seen to store, as it does most parameters. */
void frame_ramp_words(const CoroutineFrame *frame, GArray *words /* Address */);

/* Whether `holder` contains the other frame, or its body points to that frame or its promise. */
bool frame_holds_frame(const CoroutineFrame *holder, const CoroutineFrame *held);

typedef enum {
    OBJECT_UNRELATED,
    OBJECT_HELD,    /* it lies in the frame, or the body alone points to it */
    OBJECT_AMBIENT, /* the promise points to it, as every promise may to a scheduler */
} ObjectRelation;

ObjectRelation frame_relation_to(const CoroutineFrame *frame, Address object);

typedef struct {
    Address start;
    Address end;
} Extent;

static inline bool extent_has(Extent extent, Address address) {
    return address >= extent.start && address < extent.end;
}

/* The member of the frame around that address; a guess where the build describes none. */
Extent frame_member_at(const CoroutineFrame *frame, Address address);

typedef enum {
    AWAITS_NOT,
    AWAITS_LIKELY, /* it has left its handle there, perhaps at an earlier await */
    AWAITS_SURELY,
} Awaits;

/* Whether the frame waits at the object around that address, which lies within it. With
 * `leads_to_handle`, that object is known to hold the frame's handle or a relay's. */
Awaits frame_awaits_object(const CoroutineFrame *frame, Address address, bool leads_to_handle);
/* Appends the words of what it awaits, and of the members that this refers to. False where the
 * build does not say what that is. */
bool frame_awaited_words(const CoroutineFrame *frame, GArray *words /* Address */);

/* A library's frame that stands by to be resumed in an awaiter's place, and then resumes that. */
bool frame_is_relay(const CoroutineFrame *frame);

/* The frame that starts at that address, or whose promise does. */
bool frame_named_by(Catalog *catalog, Address address, CoroutineFrame *frame);
/* The frame whose promise starts at that address. */
bool frame_of_promise(Catalog *catalog, Address promise, CoroutineFrame *frame);
