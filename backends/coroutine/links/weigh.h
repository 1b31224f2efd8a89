/* Judges whether a frame that a trace has come upon awaits the traced one. */
#pragma once

#include "coroutine/links/trace.h"

/* How far the place where a pointer was found can be trusted to be part of a way back. */
typedef enum {
    SOURCE_ANY_WORD, /* of an object without a type; it may even be a neighbour's */
    SOURCE_BODY,     /* of an optimised helper, whose parameters cannot be told from leftovers */
    SOURCE_CAPTURE,
    SOURCE_MEMBER,
} Source;

typedef struct {
    Address value;
    const Type *target; /* NULL where unknown */
    Address holder;     /* the object in which it was found; 0 for the traced frame */
    Source source;
    uint32_t depth;
    bool is_shared; /* the way to it leads through an object that has a type */
    bool is_paired; /* its holder points back to the promise, and so serves this frame alone */
    bool is_within_frame; /* its holder is */
} Pointer;

typedef struct {
    Catalog *catalog;
    const CoroutineFrame *frame;
    Trace *trace;
    GArray *queue; /* Pointer */
} Tracer;

bool could_await(const Tracer *tracer, const CoroutineFrame *other);
/* The way has led to an object within another frame. */
void weigh_object(Tracer *tracer, const CoroutineFrame *owner, Address object,
                  const Pointer *pointer);
/* It has led to another frame's handle. */
void weigh_handle(Tracer *tracer, const Pointer *pointer, const CoroutineFrame *other);
