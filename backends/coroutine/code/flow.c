#include "coroutine/code/flow.h"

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
    Catalog *catalog;
    Program *program;
    const Coroutine *coroutine;
    Flow *flow;
    Node *nodes;
    Solver *solver;
    GArray *edges;  /* Edge */
    GArray *stores; /* FrameStore */
} Builder;

bool node_list_has(NodeList list, uint32_t node) {
    for (uint32_t i = 0; i < list.count; i++) {
        if (list.nodes[i] == node) {
            return true;
        }
    }
    return false;
}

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

const char *flow_callee(Program *program, const Node *node) {
    const Op *op = &node->op;
    if (op->kind < OP_CALL || op->kind > OP_BRANCH || op->target.kind != OPERAND_NUMBER) {
        return NULL;
    }
    const Symbol *symbol = program_symbol_at(program, (Address)op->target.number);
    return symbol && symbol->start == (Address)op->target.number ? symbol->name : NULL;
}

static bool frees_frame(const Builder *builder, const Node *node, const Machine *before) {
    Term argument = before->registers[REGISTER_RDI];
    if (argument.kind != TERM_FRAME || argument.number != 0) {
        return false;
    }
    const char *callee = flow_callee(builder->program, node);
    return callee && (g_str_has_prefix(callee, "_Zdl") || strstr(callee, "dlEPv") ||
                      strcmp(callee, "free") == 0);
}

static void record_node(void *payload, uint32_t index, const Machine *before) {
    Builder *builder = payload;
    Node *node = &builder->nodes[index];
    node->reached = true;
    node->home = machine_home(before);
    node->ends_body = frees_frame(builder, node, before);
    Term size = before->registers[REGISTER_RSI];
    if (node->ends_body && size.kind == TERM_NUMBER &&
        g_str_has_suffix(flow_callee(builder->program, node), "Pvm")) {
        builder->flow->freed_size = (uint64_t)size.number;
    }

    const Op *op = &node->op;
    if (op->kind != OP_MOVE || op->target.kind != OPERAND_MEMORY) {
        return;
    }
    Assumptions assumptions = solver_assumptions(builder->solver, index);
    Term value = machine_read(before, &op->source, &assumptions);
    Term address = machine_address(before, &op->target);
    node->creates_frame =
        node->in_ramp && value.kind == TERM_NUMBER && (Address)value.number == assumptions.resume;
    if (address.kind == TERM_FRAME && address.number >= 0) {
        FrameStore store = {index,
                            index,
                            (uint64_t)address.number,
                            op->target.size,
                            value.kind == TERM_NUMBER,
                            (uint64_t)value.number};
        node->ends_body = store.offset == 0 && store.known && store.value == 0;
        g_array_append_val(builder->stores, store);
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
} Lead;

/* Follows a register back to the start of its block; false where it was computed on the way. */
static bool trace_to_leader(const Builder *builder, Lead *lead) {
    while (!solver_starts_block(builder->solver, lead->node)) {
        const Op *op = &builder->nodes[--lead->node].op;
        if (op->spoiled >> lead->holder.base & 1) {
            if (op->kind != OP_MOVE || op->source.kind != OPERAND_REGISTER) {
                return false;
            }
            lead->holder.base = op->source.base;
        }
    }
    return true;
}

/* The optimiser merges the stores of several indexes into one, and each path brings its number in
 * a register. Lists those; returns whether every path had one. */
static bool split_store(Builder *builder, FrameStore store) {
    g_autoptr(GArray) leads = g_array_new(FALSE, FALSE, sizeof(Lead));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_array_append_val(leads, ((Lead){store.node, builder->nodes[store.node].op.source}));
    bool complete = true;
    for (uint32_t i = 0; i < leads->len; i++) {
        Lead lead = g_array_index(leads, Lead, i);
        if (!trace_to_leader(builder, &lead) || builder->nodes[lead.node].predecessors.count == 0) {
            complete = false;
            continue;
        }
        size_t key = (size_t)lead.node * REGISTER_COUNT + (size_t)lead.holder.base;
        NodeList sources = builder->nodes[lead.node].predecessors;
        for (uint32_t j = g_hash_table_add(seen, GSIZE_TO_POINTER(key)) ? 0 : sources.count;
             j < sources.count; j++) {
            uint32_t leader = store.last_own = sources.nodes[j];
            while (!solver_starts_block(builder->solver, leader)) {
                leader--;
            }
            Machine machine;
            solver_run(builder->solver, leader, &machine, NULL, NULL);
            Term value = machine_read(&machine, &lead.holder, NULL);
            const Op *last = &builder->nodes[store.last_own].op;
            if (value.kind == TERM_NUMBER) {
                store.known = true;
                store.value = (uint64_t)value.number;
                g_array_append_val(builder->stores, store);
            } else if (!(last->spoiled >> lead.holder.base & 1)) {
                g_array_append_val(leads, ((Lead){store.last_own, lead.holder}));
            } else if (last->kind == OP_MOVE && last->source.kind == OPERAND_REGISTER) {
                Lead moved = {store.last_own, lead.holder};
                moved.holder.base = last->source.base;
                g_array_append_val(leads, moved);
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
static void mark_allocation(Builder *builder, uint32_t node) {
    while (node < builder->flow->count && builder->nodes[node].op.kind < OP_CALL) {
        node++;
    }
    const CodePart *part = node < builder->flow->count
                               ? catalog_part_at(builder->catalog, builder->nodes[node].op.address)
                               : NULL;
    if (part && part->coroutine == builder->coroutine) {
        const char *callee = flow_callee(builder->program, &builder->nodes[node]);
        builder->nodes[node].op.allocates_frame =
            callee && (g_str_has_prefix(callee, "_Znwm") || strstr(callee, "nwEm"));
    }
}

static bool starts_ramp(Program *program, const CodePart *part) {
    const Symbol *symbol = program_symbol_at(program, part->start);
    return part->role == ROLE_RAMP && symbol && !strstr(symbol->name, ".cold");
}

static void decode_parts(Builder *builder, Arena *arena, GArray *parts) {
    Program *program = builder->program;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GArray) ramps = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    g_array_sort(parts, code_parts_compare);
    Address decoded_end = 0;
    for (uint32_t i = 0; i < parts->len; i++) {
        const CodePart *part = &g_array_index(parts, CodePart, i);
        size_t size = part->end - part->start;
        if (part->role == ROLE_DESTROY || part->start < decoded_end || size > CODE_SIZE_LIMIT) {
            continue;
        }
        decoded_end = part->end;
        g_autofree uint8_t *bytes = g_malloc(size);
        g_array_set_size(ops, 0);
        x86_decode(bytes, program_read(program, part->start, bytes, size), part->start, ops);
        if (ops->len > 0 && starts_ramp(program, part)) {
            g_array_append_val(ramps, nodes->len);
        } else if (ops->len > 0 && part->start == builder->coroutine->resume) {
            builder->flow->resume = nodes->len;
        }
        for (uint32_t j = 0; j < ops->len; j++) {
            Node node = {.op = g_array_index(ops, Op, j),
                         .home.base = REGISTER_NONE,
                         .in_ramp = part->role == ROLE_RAMP};
            g_array_append_val(nodes, node);
        }
    }
    builder->flow->nodes = builder->nodes = arena_elements(arena, nodes);
    builder->flow->count = nodes->len;
    builder->flow->ramps = (NodeList){arena_elements(arena, ramps), ramps->len};
}

static const Flow *build(Catalog *catalog, Arena *arena, const Coroutine *coroutine,
                         const CodePart *parts, uint32_t part_count) {
    Program *program = catalog_program(catalog);
    Flow *flow = arena_alloc(arena, sizeof *flow);
    flow->resume = NO_NODE;
    if (g_strcmp0(program->architecture->name, "x86_64") != 0) {
        return flow;
    }
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(CodePart));
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(FrameStore));
    Builder builder = {catalog, program, coroutine, flow, .edges = edges, .stores = stores};
    decode_parts(&builder, arena, g_array_append_vals(sorted, parts, part_count));
    flow->is_sanitized = sanitizers_bypass(program, flow, builder.nodes);
    for (uint32_t i = 0; i < flow->ramps.count; i++) {
        mark_allocation(&builder, flow->ramps.nodes[i]);
    }
    builder.solver = solver_new(program, coroutine, flow, builder.nodes);
    record(&builder, arena);
    split_stores(&builder);
    flow->handlers = solver_handlers(builder.solver, arena);
    flow->stores = arena_elements(arena, stores);
    flow->store_count = stores->len;
    solver_free(builder.solver);
    return flow;
}

const Flow *flow_of(Catalog *catalog, const Coroutine *coroutine) {
    CoroutineCache *cache = catalog_cache(catalog, coroutine);
    if (!cache->flow) {
        uint32_t count;
        const CodePart *parts = catalog_parts(catalog, coroutine, &count);
        cache->flow = build(catalog, catalog_arena(catalog), coroutine, parts, count);
    }
    return cache->flow;
}

const Flow *flow_of_host(Catalog *catalog, Arena *arena, const Coroutine *coroutine,
                         const Symbol *host) {
    CodePart part = {coroutine, ROLE_RAMP, host->start, host->start + host->size};
    return build(catalog, arena, coroutine, &part, 1);
}

const Flow *flow_of_destroy(Catalog *catalog, Arena *arena, Address address) {
    const CodePart *found = catalog_part_at(catalog, address);
    Coroutine destroyer = {.resume = found ? found->start : 0};
    CodePart part = {&destroyer, ROLE_RESUME, destroyer.resume, found ? found->end : 0};
    return build(catalog, arena, &destroyer, &part, found != NULL);
}
