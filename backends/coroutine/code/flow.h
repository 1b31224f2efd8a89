/* A coroutine's machine code as a graph of instructions, with what each does to the frame. */
#pragma once

#include "coroutine/code/nodes.h"
#include "coroutine/functions/catalog.h"

/* A store into the frame. One that several paths share is listed once for each path's number. */
typedef struct {
    uint32_t node;
    uint32_t last_own; /* where the number's own path ends: `node`, unless it is shared */
    uint64_t offset;
    uint32_t size;
    bool known;
    uint64_t value;
} FrameStore;

typedef struct Flow {
    Node *nodes; /* by address */
    uint32_t count;
    uint32_t resume;   /* the resume function's first, or NO_NODE */
    NodeList ramps;    /* the first of each */
    NodeList handlers; /* code that only an exception reaches */
    const FrameStore *stores;
    uint32_t store_count;
    uint64_t freed_size; /* with which it frees the frame, where it gives one; else 0 */
    bool is_sanitized;
} Flow;

/* Of the ramp and the resume function. It has no nodes on a processor whose code is not decoded. */
const Flow *flow_of(const Coroutine *coroutine);
/* Of the destroy or cleanup function at that address, as if it were the resume function. */
const Flow *flow_of_destroy(Catalog *catalog, Arena *arena, Address address);
/* Of a function into which the ramp was inlined. */
const Flow *flow_of_host(Arena *arena, const Coroutine *coroutine, const Symbol *host);

/* The instruction that covers the address, or NO_NODE. */
uint32_t flow_node_at(const Flow *flow, Address address);
/* The first call, jump, return or trap from that node on; failing that, the last node. */
uint32_t flow_next_transfer(const Flow *flow, uint32_t node);
