/* A coroutine's machine code as a graph of instructions, with what each does to the frame. */
#pragma once

#include "coroutine/code/machine.h"
#include "coroutine/functions/catalog.h"

#define NO_NODE UINT32_MAX

typedef struct {
    const uint32_t *nodes;
    uint32_t count;
} NodeList;

bool node_list_has(NodeList list, uint32_t node);

typedef struct {
    Op op;
    NodeList successors; /* without the ways that a constant condition never takes */
    NodeList predecessors;
    Home home; /* before it runs */
    bool in_ramp;
    bool reached;
    bool creates_frame; /* it stores the frame's resume pointer */
    bool ends_body;     /* it clears the frame's resume pointer, or frees the frame */
} Node;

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
    const Node *nodes; /* by address */
    uint32_t count;
    uint32_t resume;   /* the resume function's first, or NO_NODE */
    NodeList ramps;    /* the first of each */
    NodeList handlers; /* code that only an exception reaches */
    const FrameStore *stores;
    uint32_t store_count;
    uint64_t freed_size; /* with which it frees the frame, where it gives one; else 0 */
    bool is_sanitized;
} Flow;

/* Of the ramp and the resume function. It has no nodes on a processor other than x86-64. */
const Flow *flow_of(Catalog *catalog, const Coroutine *coroutine);
/* Of the destroy or cleanup function at that address, as if it were the resume function. */
const Flow *flow_of_destroy(Catalog *catalog, Arena *arena, Address address);
/* Of a function into which the ramp was inlined. */
const Flow *flow_of_host(Catalog *catalog, Arena *arena, const Coroutine *coroutine,
                         const Symbol *host);

/* The instruction that covers the address, or NO_NODE. */
uint32_t flow_node_at(const Flow *flow, Address address);
/* The mangled name of the function that a node calls or jumps to directly; else NULL. */
const char *flow_callee(Program *program, const Node *node);
