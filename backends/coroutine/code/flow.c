#include "coroutine/code/flow.h"

#include "coroutine/code/calls.h"
#include "coroutine/code/sanitizers.h"
#include "coroutine/code/solver.h"

#include <string.h>

enum {
    CODE_SIZE_LIMIT = 4 << 20,
};

typedef struct {
    uint32_t from;
    uint32_t to;
} Edge;

typedef struct {
    Flow *flow;
    Node *nodes;
    Solver *solver;
    GArray *edges;  /* Edge */
    GArray *stores; /* FrameStore */
} Builder;

static int compare_with_node(const void *key, const void *element) {
    Address address = *(const Address *)key;
    const Op *op = &((const Node *)element)->op;
    return (address >= op->address + op->length) - (address < op->address);
}

uint32_t flow_node_at(const Flow *flow, Address address) {
    const Node *node =
        flow->count ? bsearch(&address, flow->nodes, flow->count, sizeof *node, compare_with_node)
                    : NULL;
    return node ? (uint32_t)(node - flow->nodes) : NO_NODE;
}

uint32_t flow_next_transfer(const Flow *flow, uint32_t node) {
    while (node + 1 < flow->count && flow->nodes[node].op.kind < OP_CALL) {
        node++;
    }
    return node;
}

static bool frees_frame(const char *callee, Term argument) {
    return callee && argument.kind == TERM_FRAME && argument.number == 0 &&
           (g_str_has_prefix(callee, "_Zdl") || strstr(callee, "dlEPv") ||
            strcmp(callee, "free") == 0);
}

static void record_store(Builder *builder, uint32_t index, const Op *op, const Machine *before) {
    Node *node = &builder->nodes[index];
    if (op->kind != OP_MOVE || op->target.kind != OPERAND_MEMORY) {
        return;
    }
    Assumptions assumptions = solver_assumptions(builder->solver, index);
    Term value = machine_read(before, &op->source, &assumptions);
    Term address = machine_address(before, &op->target);
    node->creates_frame |=
        node->in_ramp && value.kind == TERM_NUMBER && (Address)value.number == assumptions.resume;
    if (address.kind == TERM_FRAME && address.number >= 0) {
        bool known = value.kind == TERM_NUMBER;
        FrameStore store = {index,           index, (uint64_t)address.number,
                            op->target.size, known, (uint64_t)value.number};
        node->ends_body |= store.offset == 0 && store.known && store.value == 0;
        g_array_append_val(builder->stores, store);
    }
}

static void record_node(void *payload, uint32_t index, const Machine *before) {
    Builder *builder = payload;
    Node *node = &builder->nodes[index];
    node->reached = true;
    node->home = machine_home(before);
    node->frame_registers = machine_frame_registers(before);
    node->ends_body = frees_frame(node->callee, machine_argument(before, 0));
    Term size = machine_argument(before, 1);
    if (node->ends_body && size.kind == TERM_NUMBER && g_str_has_suffix(node->callee, "Pvm")) {
        builder->flow->freed_size = (uint64_t)size.number;
    }

    Op parts[2];
    for (uint32_t i = 0, count = op_split(&node->op, parts); i < count; i++) {
        record_store(builder, index, &parts[i], before);
    }
}

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left;
    const Edge *b = right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->to > b->to) - (a->to < b->to);
}

/* Fills the nodes' lists of successors, or with the edges turned round, of predecessors. */
static void link_nodes(Builder *builder, Arena *arena, bool backward) {
    g_array_sort(builder->edges, compare_edges);
    Edge *edges = (Edge *)builder->edges->data;
    uint32_t *next = arena_array(arena, uint32_t, builder->edges->len);
    for (uint32_t i = 0; i < builder->edges->len; i++) {
        Node *node = &builder->nodes[edges[i].from];
        NodeList *list = backward ? &node->predecessors : &node->successors;
        if (list->count == 0 || next[-1] != edges[i].to) {
            list->nodes = list->count++ ? list->nodes : next;
            *next++ = edges[i].to;
        }
        edges[i] = (Edge){edges[i].to, edges[i].from};
    }
}

static void record(Builder *builder, Arena *arena) {
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t leader = 0; leader < builder->flow->count; leader++) {
        if (!solver_starts_block(builder->solver, leader)) {
            continue;
        }
        Machine machine;
        uint32_t last = solver_run(builder->solver, leader, &machine, record_node, builder);
        for (uint32_t node = leader; node < last; node++) {
            g_array_append_val(builder->edges, ((Edge){node, node + 1}));
        }
        g_array_set_size(targets, 0);
        solver_targets(builder->solver, last, &machine, targets);
        for (uint32_t i = 0; i < targets->len; i++) {
            g_array_append_val(builder->edges, ((Edge){last, g_array_index(targets, uint32_t, i)}));
        }
    }
    link_nodes(builder, arena, false);
    link_nodes(builder, arena, true);
}

typedef struct {
    uint32_t node; /* the value is in the register before this one runs */
    Operand holder;
} Trace;

/* Follows a register back across one instruction; false where that computed it. */
static bool trace_across(const Op *op, Operand *holder) {
    if (!op_spoils(op, holder->base)) {
        return true;
    }
    holder->base = op->source.base;
    return op->kind == OP_MOVE && op->source.kind == OPERAND_REGISTER;
}

static bool trace_to_leader(const Builder *builder, Trace *trace) {
    while (!solver_starts_block(builder->solver, trace->node)) {
        if (!trace_across(&builder->nodes[--trace->node].op, &trace->holder)) {
            return false;
        }
    }
    return true;
}

/* The optimiser merges the stores of several indexes into one, and each path brings its number in
 * a register. Lists those; returns whether every path had one. */
static bool split_store(Builder *builder, FrameStore store) {
    g_autoptr(GArray) traces = g_array_new(FALSE, FALSE, sizeof(Trace));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_array_append_val(traces, ((Trace){store.node, builder->nodes[store.node].op.source}));
    bool complete = true;
    for (uint32_t i = 0; i < traces->len; i++) {
        Trace trace = g_array_index(traces, Trace, i);
        if (!trace_to_leader(builder, &trace) ||
            builder->nodes[trace.node].predecessors.count == 0) {
            complete = false;
            continue;
        }
        size_t key = (size_t)trace.node * REGISTER_COUNT + (size_t)trace.holder.base;
        NodeList sources = builder->nodes[trace.node].predecessors;
        for (uint32_t j = g_hash_table_add(seen, GSIZE_TO_POINTER(key)) ? 0 : sources.count;
             j < sources.count; j++) {
            uint32_t leader = store.last_own = sources.nodes[j];
            while (!solver_starts_block(builder->solver, leader)) {
                leader--;
            }
            Machine machine;
            solver_run(builder->solver, leader, &machine, NULL, NULL);
            Term value = machine_read(&machine, &trace.holder, NULL);
            Trace earlier = {store.last_own, trace.holder};
            if (value.kind == TERM_NUMBER) {
                store.known = true;
                store.value = (uint64_t)value.number;
                g_array_append_val(builder->stores, store);
            } else if (trace_across(&builder->nodes[earlier.node].op, &earlier.holder)) {
                g_array_append_val(traces, earlier);
            } else {
                complete = false;
            }
        }
    }
    return complete;
}

static void split_stores(Builder *builder) {
    for (uint32_t i = builder->stores->len; i-- > 0;) {
        FrameStore store = g_array_index(builder->stores, FrameStore, i);
        if (!store.known && store.size <= sizeof(uint16_t) &&
            builder->nodes[store.node].op.source.kind == OPERAND_REGISTER &&
            split_store(builder, store)) {
            g_array_remove_index(builder->stores, i);
        }
    }
}

/* An optimised ramp may fill in the header last of all, long after its first call has made the
 * frame. */
static void mark_allocation(const Coroutine *coroutine, Flow *flow, uint32_t ramp) {
    Node *node = &flow->nodes[flow_next_transfer(flow, ramp)];
    const CodePart *part = catalog_part_at(coroutine->catalog, node->op.address);
    node->op.allocates_frame =
        part && part->coroutine == coroutine && node->callee &&
        (g_str_has_prefix(node->callee, "_Znwm") || strstr(node->callee, "nwEm"));
}

static bool starts_ramp(Program *program, const CodePart *part) {
    const Symbol *symbol = program_symbol_at(program, part->start);
    return part->role == ROLE_RAMP && symbol && !strstr(symbol->name, ".cold");
}

/* `parts` are in order of address. */
static void decode_parts(Flow *flow, Arena *arena, const Coroutine *coroutine,
                         const CodePart *parts, uint32_t count) {
    Program *program = coroutine->catalog->program;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GArray) ramps = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Address decoded_end = 0;
    for (const CodePart *part = parts; part < parts + count; part++) {
        size_t size = part->end - part->start;
        if (part->role == ROLE_DESTROY || part->start < decoded_end || size > CODE_SIZE_LIMIT) {
            continue;
        }
        decoded_end = part->end;
        g_autoptr(GArray) own = nodes_decode(program, part->start, size);
        if (own->len > 0 && starts_ramp(program, part)) {
            g_array_append_val(ramps, nodes->len);
        } else if (own->len > 0 && part->start == coroutine->resume) {
            flow->resume = nodes->len;
        }
        for (uint32_t i = 0; i < own->len; i++) {
            g_array_index(own, Node, i).in_ramp = part->role == ROLE_RAMP;
        }
        g_array_append_vals(nodes, own->data, own->len);
    }
    flow->nodes = arena_elements(arena, nodes);
    flow->count = nodes->len;
    flow->ramps = (NodeList){arena_elements(arena, ramps), ramps->len};
}

static const Flow *build(Arena *arena, const Coroutine *coroutine, const CodePart *parts,
                         uint32_t count) {
    Program *program = coroutine->catalog->program;
    Flow *flow = arena_alloc(arena, sizeof *flow);
    flow->resume = NO_NODE;
    if (!program->architecture->decode) {
        return flow;
    }
    decode_parts(flow, arena, coroutine, parts, count);
    flow->is_sanitized = sanitizers_bypass(flow);
    for (uint32_t i = 0; i < flow->ramps.count; i++) {
        mark_allocation(coroutine, flow, flow->ramps.nodes[i]);
    }
    calls_refine(program, coroutine->compiler, flow);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(FrameStore));
    Builder builder = {flow, flow->nodes, solver_new(program, coroutine->resume, flow), edges,
                       stores};
    record(&builder, arena);
    split_stores(&builder);
    flow->handlers = solver_handlers(builder.solver, arena);
    flow->stores = arena_elements(arena, stores);
    flow->store_count = stores->len;
    solver_free(builder.solver);
    return flow;
}

const Flow *flow_of(const Coroutine *coroutine) {
    if (!coroutine->cache->flow) {
        g_autoptr(GArray) parts = g_array_copy(coroutine->parts);
        g_array_sort(parts, code_parts_compare);
        coroutine->cache->flow =
            build(coroutine->catalog->arena, coroutine, (const CodePart *)parts->data, parts->len);
    }
    return coroutine->cache->flow;
}

const Flow *flow_of_host(Arena *arena, const Coroutine *coroutine, const Symbol *host) {
    CodePart part = {coroutine, ROLE_RAMP, host->start, host->start + host->size};
    return build(arena, coroutine, &part, 1);
}

const Flow *flow_of_destroy(Catalog *catalog, Arena *arena, Address address) {
    const CodePart *found = catalog_part_at(catalog, address);
    Coroutine destroyer = {catalog, .resume = found ? found->start : 0};
    CodePart part = {&destroyer, ROLE_RESUME, destroyer.resume, found ? found->end : 0};
    return build(arena, &destroyer, &part, found != NULL);
}
