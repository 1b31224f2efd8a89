/* A function's machine code as a graph of instructions, each with its line. */
#pragma once

#include "base/arena.h"
#include "program/architecture.h"
#include "program/dwarf/debug_info.h"
#include "program/files/elf_file.h"

G_BEGIN_DECLS

#define GRAPH_NONE UINT32_MAX

/* The function itself, which is number 0, or a call that is inlined into it. */
typedef struct {
    Dwarf_Die die;
    uint32_t parent;
    uint32_t depth;
    Position call_site;
    Position declaration;
} GraphScope;

typedef enum {
    NODE_PLAIN,
    NODE_CALL,
    NODE_COMPUTED_JUMP, /* its successors are those of its table, where that was found */
    NODE_TAIL_CALL,
    NODE_RETURN,
} NodeKind;

typedef enum {
    REACHED_NEVER, /* but by an exception */
    REACHED_FROM_ENTRY,
    REACHED_BY_RESUMING, /* only when a future is polled again */
} Reach;

typedef struct {
    Address address;
    Address callee;    /* of a call, where it is not computed */
    Position position; /* empty in the prologue, and for a library's macro */
    uint32_t scope;    /* the innermost */
    uint32_t first_successor;
    uint32_t successor_count;
    uint32_t exit_count; /* with the resumptions, which follow the successors */
    int32_t slot;        /* what it names, from the canonical frame address,, or 0 */
    uint8_t stored;      /* how many bytes it writes there */
    uint8_t length;
    uint8_t kind;
    uint8_t reach;
    bool is_statement;
    bool is_resumption; /* where a poll function goes on from an `.await` */
    bool has_predecessor;
} GraphNode;

typedef struct {
    GraphNode *nodes; /* by address */
    uint32_t count;
    const uint32_t *successors;
    const GraphScope *scopes;
    uint32_t scope_count;
    Position head; /* of the prologue */
    uint32_t entry;
    uint32_t body; /* the first node past the prologue */
    /* Where these point past the prologue, from the canonical frame address; 0 where unknown. */
    int32_t frame_pointer;
    int32_t stack_pointer;
    /* Each node's place in reverse postorder from the entry; those not reached come after. */
    uint32_t *ranks;
    Arena *arena;
    GHashTable *beginnings; /* the cache of beginnings.c */
} Graph;

typedef struct {
    MemoryReader memory;
    /* The mangled name of the function that starts there, or NULL; takes the memory's payload. */
    const char *(*function_name)(void *payload, Address address);
    DebugInfo *info;
    Address bias;
    const Architecture *architecture;
} GraphSource;

/* NULL where it is too large, or cannot be read. Addresses are load addresses. */
Graph *graph_new(const GraphSource *source, Dwarf_Die *function);
void graph_free(Graph *graph);
/* Fills in `reach`, `has_predecessor` and `ranks` from the edges. */
void graph_traverse(Graph *graph);

/* The instruction that covers the address, or GRAPH_NONE. */
uint32_t graph_node_at(const Graph *graph, Address address);
/* The scope at that depth around a node, or the innermost where it is not as deep. */
uint32_t graph_scope_at(const Graph *graph, uint32_t node, uint32_t depth);
/* The node's line as that scope has it: a call's, where the node is inlined. Empty outside it. */
Position graph_position(const Graph *graph, uint32_t node, uint32_t scope);

/* Whether its mangled name alone tells that. `name` may be NULL. */
bool function_never_returns(const char *name);

static inline bool is_same_line(Position a, Position b) {
    return a.line == b.line && g_strcmp0(a.file, b.file) == 0;
}

G_END_DECLS
