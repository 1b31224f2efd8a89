/* Variables as a tree that outlives a stop. New values are merged in by name, so what the user
 * has opened stays open. */
#pragma once

#include "model/variable.h"

enum {
    /* A longer list shows this many children, and the rest as ranges that open in turn. */
    VALUE_PAGE_SIZE = 100,
};

typedef struct ValueNode ValueNode;

struct ValueNode {
    Variable variable; /* its strings are the node's own */
    ValueNode *parent;
    GPtrArray *children; /* ValueNode */
    bool open;

    /* A range stands for its parent's children from `first`; `variable.child_count` says how many,
     * or with 0 that it goes on to an end not yet known. */
    bool is_range;
    uint32_t first;

    uint64_t generation; /* the merge that gave it this value */
    /* Equals `generation` once the children are there, or asked for. */
    uint64_t children_generation;
};

ValueNode *value_node_new(const char *name);
void value_node_free(ValueNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueNode, value_node_free)

/* A new last child, which has no value yet. */
ValueNode *value_node_append(ValueNode *parent, const char *name);
/* Takes the value but keeps the name. `generation` tells one stop and frame from another; never 0.
 */
void value_node_set(ValueNode *node, const Variable *variable, uint64_t generation);
/* Replaces all the children, keeping the nodes of those whose names stay. */
void value_node_set_children(ValueNode *node, const Variable *children, uint32_t count,
                             uint64_t generation);

/* Whether the node is open and lacks its children of this generation. If so, the caller must fetch
 * VALUE_PAGE_SIZE + 1 of them from `first` and hand them to `value_node_set_page`. */
bool value_node_claim_page(ValueNode *node, uint64_t generation);
void value_node_set_page(ValueNode *node, const Variable *children, uint32_t count);

/* Appends the descendants that the open nodes show, in order. */
void value_node_list_rows(ValueNode *root, GPtrArray *rows);
/* 0 for a child of the root. */
int value_node_depth(const ValueNode *node);
/* As the programmer would write it: "list->head.items[3]". */
char *value_node_expression(const ValueNode *node);
