/* What a frame's body, all of it but the promise, says of a suspected link. A body holds stale and
 * unrelated pointers, so it confirms a link and never makes one. */
#pragma once

#include "coroutine/frames/frame.h"

enum {
    EVIDENCE_BYTE_LIMIT = 16 * 1024, /* of one frame */
};

bool frame_contains(const CoroutineFrame *frame, Address address);

/* Appends the body's words. */
void frame_body_words(const CoroutineFrame *frame, GArray *words /* Address */);

/* Whether `holder` contains the other frame, or its body points to that frame or its promise. */
bool frame_holds_frame(const CoroutineFrame *holder, const CoroutineFrame *held);

typedef enum {
    OBJECT_UNRELATED,
    OBJECT_HELD,    /* it lies in the frame, or the body alone points to it */
    OBJECT_AMBIENT, /* the promise points to it, as every promise may to a scheduler */
} ObjectRelation;

ObjectRelation frame_relation_to(const CoroutineFrame *frame, Address object);

/* The frame whose promise starts at that address. */
bool frame_of_promise(Catalog *catalog, Address promise, CoroutineFrame *frame);
