/* The instructions of a flow, and lists and sets of them, each by its number. */
#pragma once

#include "coroutine/code/machine.h"

#define NO_NODE UINT32_MAX

typedef struct {
    const uint32_t *nodes;
    uint32_t count;
} NodeList;

typedef struct {
    Op op;
    Address destination; /* of a direct call, jump or branch; else 0 */
    const char *callee;  /* the mangled name of the function that starts there, or NULL */
    NodeList successors; /* without the ways that a constant condition never takes */
    NodeList predecessors;
    Home home;                /* before it runs */
    uint32_t frame_registers; /* likewise */
    bool in_ramp;
    bool reached;
    bool creates_frame; /* it stores the frame's resume pointer */
    bool ends_body;     /* it clears the frame's resume pointer, or frees the frame */
} Node;

/* A new array of Node, without edges, for as much of that code as can be read. */
GArray *nodes_decode(Program *program, Address start, size_t size);

bool node_list_has(NodeList list, uint32_t node);
/* NO_NODE unless it has just one. */
uint32_t node_list_only(NodeList list);

/* It keeps the order in which nodes were added, and so is also the queue of a search. */
typedef struct {
    uint32_t *nodes;
    uint32_t count;
    bool *has; /* for each node of the flow */
    uint32_t visited;
} NodeSet;

NodeSet node_set_new(uint32_t node_count);
void node_set_clear(NodeSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NodeSet, node_set_clear)
/* Both pass over NO_NODE. */
void node_set_add(NodeSet *set, uint32_t node);
void node_set_add_all(NodeSet *set, NodeList list);
/* Gives each node once, those that are added meanwhile too. */
bool node_set_next(NodeSet *set, uint32_t *node);
NodeList node_set_copy(const NodeSet *set, Arena *arena);
