#include "coroutine/flow.h"

#include "coroutine/clobbers.h"

#include <string.h>

enum {
    CODE_SIZE_LIMIT = 4 << 20,
    TABLE_ENTRY_LIMIT = 1 << 16,
    /* How far before a jump through a table its bounds check may stand. */
    BOUNDS_CHECK_REACH = 12,
};

typedef struct {
    uint32_t from;
    uint32_t to;
} Edge;

typedef struct {
    Debuggee *debuggee;
    const Coroutine *coroutine;
    Flow *flow;
    Node *nodes;

    bool *is_leader;    /* of a block */
    bool *is_target;    /* of some jump, taken or not */
    Machine **machines; /* at each leader that has been reached */
    bool *is_settled;   /* before the handlers were started, which then change nothing there */
    bool *is_queued;
    GArray *queue;
    bool found_leader;  /* in a jump table, so that the blocks were wrong */
    GHashTable *data;   /* addresses that the code mentions: a table ends at the next one */
    GArray *handlers;   /* uint32_t */
    GArray *edges;      /* Edge */
    GArray *stores;     /* FrameStore */
    Machine after_call; /* what holds after any call of the resume function */
    bool has_call;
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

const char *flow_callee(Debuggee *debuggee, const Node *node) {
    const Op *op = &node->op;
    if (op->kind < OP_CALL || op->kind > OP_BRANCH || op->target.kind != OPERAND_NUMBER) {
        return NULL;
    }
    const Symbol *symbol = debuggee->ops->symbol_at(debuggee, (Address)op->target.number);
    return symbol && symbol->start == (Address)op->target.number ? symbol->name : NULL;
}

static uint32_t node_starting_at(const Builder *builder, Address address) {
    uint32_t node = flow_node_at(builder->flow, address);
    return node != NO_NODE && builder->nodes[node].op.address == address ? node : NO_NODE;
}

static Assumptions assumptions_at(const Builder *builder, uint32_t node) {
    return (Assumptions){builder->debuggee,
                         builder->nodes[node].in_ramp ? builder->coroutine->resume : 0};
}

/* A jump from the ramp to the resume function is a call. */
static uint32_t jump_target(const Builder *builder, uint32_t node) {
    const Op *op = &builder->nodes[node].op;
    if ((op->kind != OP_JUMP && op->kind != OP_BRANCH) || op->target.kind != OPERAND_NUMBER) {
        return NO_NODE;
    }
    uint32_t target = node_starting_at(builder, (Address)op->target.number);
    return target == builder->flow->resume ? NO_NODE : target;
}

static uint32_t table_length(const Builder *builder, uint32_t jump) {
    for (uint32_t at = jump; at > 0 && jump - at < BOUNDS_CHECK_REACH; at--) {
        const Op *op = &builder->nodes[at].op;
        const Op *before = &builder->nodes[at - 1].op;
        if (op->kind == OP_BRANCH && op->condition == IF_ABOVE && before->kind == OP_COMPARE &&
            before->source.kind == OPERAND_NUMBER) {
            return (uint32_t)MIN((uint64_t)before->source.number, TABLE_ENTRY_LIMIT) + 1;
        }
        if (builder->is_target[at] || op->kind == OP_BRANCH) {
            break;
        }
    }
    return TABLE_ENTRY_LIMIT;
}

static void add_table_targets(Builder *builder, uint32_t jump, Term table, GArray *targets) {
    Debuggee *debuggee = builder->debuggee;
    size_t size = table.kind == TERM_TABLE_OFFSET ? sizeof(int32_t) : sizeof(Address);
    uint32_t length = table_length(builder, jump);
    for (uint32_t i = 0; i < length; i++) {
        Address place = (Address)table.number + i * size;
        Address entry = 0;
        if ((i > 0 && g_hash_table_contains(builder->data, GSIZE_TO_POINTER(place))) ||
            debuggee->ops->read(debuggee, place, &entry, size) != size) {
            return;
        }
        if (table.kind == TERM_TABLE_OFFSET) {
            entry = (Address)table.number + (Address)(int32_t)entry;
        }
        uint32_t target = node_starting_at(builder, entry);
        if (target != NO_NODE) {
            builder->found_leader |= !builder->is_leader[target];
            builder->is_leader[target] = builder->is_target[target] = true;
            g_array_append_val(targets, target);
        } else if (length == TABLE_ENTRY_LIMIT &&
                   flow_node_at(builder->flow, entry - 1) == NO_NODE) {
            /* A case that cannot happen points just past the code; anything else is no entry. */
            return;
        }
    }
}

static bool never_returns(const Builder *builder, const Node *call) {
    static const char *const names[] = {"abort",
                                        "exit",
                                        "_Unwind_Resume",
                                        "__cxa_throw",
                                        "__cxa_rethrow",
                                        "__assert_fail",
                                        "__stack_chk_fail",
                                        "__clang_call_terminate",
                                        "_ZSt9terminatev",
                                        NULL};
    const char *callee = flow_callee(builder->debuggee, call);
    return callee && (g_strv_contains(names, callee) ||
                      (g_str_has_prefix(callee, "_ZSt") &&
                       (strstr(callee, "__throw_") || strstr(callee, "rethrow_exception"))));
}

static bool falls_through(const Builder *builder, uint32_t node) {
    const Op *op = &builder->nodes[node].op;
    return op->kind != OP_JUMP && op->kind != OP_RETURN && op->kind != OP_TRAP &&
           node + 1 < builder->flow->count && node + 1 != builder->flow->resume &&
           builder->nodes[node + 1].op.address == op->address + op->length;
}

/* Of a block's last node, after it has run. */
static void find_targets(Builder *builder, uint32_t node, const Machine *machine, GArray *targets) {
    const Op *op = &builder->nodes[node].op;
    Verdict taken =
        op->kind == OP_BRANCH ? machine_decide(machine, op->condition) : VERDICT_UNKNOWN;
    uint32_t next = node + 1;
    uint32_t target = jump_target(builder, node);
    if (falls_through(builder, node) && taken != VERDICT_YES) {
        g_array_append_val(targets, next);
    }
    if (target != NO_NODE && taken != VERDICT_NO) {
        g_array_append_val(targets, target);
    }
    if (op->kind == OP_JUMP && op->target.kind != OPERAND_NUMBER) {
        Assumptions assumptions = assumptions_at(builder, node);
        Term table = machine_read(machine, &op->target, &assumptions);
        if (table.kind == TERM_TABLE_OFFSET || table.kind == TERM_TABLE_ENTRY) {
            add_table_targets(builder, node, table, targets);
        }
    }
}

static void reach(Builder *builder, uint32_t leader, const Machine *machine) {
    if (builder->is_settled[leader]) {
        return;
    }
    if (!builder->machines[leader]) {
        builder->machines[leader] = g_memdup2(machine, sizeof *machine);
    } else if (!machine_merge(builder->machines[leader], machine)) {
        return;
    }
    if (!builder->is_queued[leader]) {
        builder->is_queued[leader] = true;
        g_array_append_val(builder->queue, leader);
    }
}

typedef void Observer(Builder *builder, uint32_t node, const Machine *before);

/* Returns the block's last node. */
static uint32_t run_block(Builder *builder, uint32_t leader, Machine *machine, Observer *observe) {
    *machine = *builder->machines[leader];
    Assumptions assumptions = assumptions_at(builder, leader);
    for (uint32_t node = leader;; node++) {
        if (observe) {
            observe(builder, node, machine);
        }
        machine_run(machine, &builder->nodes[node].op, &assumptions);
        if (!falls_through(builder, node) || builder->is_leader[node + 1]) {
            return node;
        }
    }
}

static void settle(Builder *builder) {
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < builder->queue->len; i++) {
        uint32_t leader = g_array_index(builder->queue, uint32_t, i);
        builder->is_queued[leader] = false;
        Machine machine;
        g_array_set_size(targets, 0);
        find_targets(builder, run_block(builder, leader, &machine, NULL), &machine, targets);
        for (uint32_t j = 0; j < targets->len; j++) {
            reach(builder, g_array_index(targets, uint32_t, j), &machine);
        }
    }
    g_array_set_size(builder->queue, 0);
}

static void note_call(Builder *builder, uint32_t node, const Machine *before) {
    const Op *op = &builder->nodes[node].op;
    if (op->kind != OP_CALL && !(op->kind == OP_TRAP && op->target.kind == OPERAND_NUMBER)) {
        return;
    }
    Op call = *op;
    call.kind = OP_CALL;
    call.spoiled = ~(uint32_t)PRESERVED_REGISTERS;
    Machine after = *before;
    machine_run(&after, &call, NULL);
    if (machine_home(&after).base == REGISTER_NONE) {
        return;
    }
    Machine merged = builder->has_call ? builder->after_call : after;
    machine_merge(&merged, &after);
    if (machine_home(&merged).base != REGISTER_NONE) {
        builder->after_call = merged;
        builder->has_call = true;
    }
}

/* An exception lands in code to which nothing jumps, with the registers that calls preserve. */
static void start_handlers(Builder *builder, bool in_ramp) {
    Machine machine;
    builder->has_call = false;
    for (uint32_t node = 0; node < builder->flow->count; node++) {
        builder->is_settled[node] = builder->machines[node] != NULL;
        if (builder->machines[node] && builder->nodes[node].in_ramp == in_ramp) {
            run_block(builder, node, &machine, note_call);
        }
    }
    bool is_cut_off = false;
    for (uint32_t node = 0; builder->has_call && node < builder->flow->count; node++) {
        is_cut_off = (is_cut_off || node == 0 || !falls_through(builder, node - 1)) &&
                     !builder->is_target[node] && !builder->machines[node];
        if (is_cut_off && builder->nodes[node].op.kind != OP_NOTHING) {
            is_cut_off = false;
            if (builder->nodes[node].in_ramp == in_ramp) {
                builder->is_leader[node] = true;
                g_array_append_val(builder->handlers, node);
                reach(builder, node, &builder->after_call);
            }
        }
    }
    settle(builder);
}

static void forget_machines(Builder *builder) {
    for (uint32_t node = 0; node < builder->flow->count; node++) {
        g_clear_pointer(&builder->machines[node], g_free);
        builder->is_settled[node] = false;
    }
    g_array_set_size(builder->handlers, 0);
}

static void solve(Builder *builder) {
    const Flow *flow = builder->flow;
    do {
        forget_machines(builder);
        builder->found_leader = false;
        Machine entry = machine_at_entry(true);
        if (flow->resume != NO_NODE) {
            reach(builder, flow->resume, &entry);
        }
        entry = machine_at_entry(false);
        for (uint32_t i = 0; i < flow->ramps.count; i++) {
            reach(builder, flow->ramps.nodes[i], &entry);
        }
        settle(builder);
        start_handlers(builder, false);
        start_handlers(builder, true);
    } while (builder->found_leader);
}

static void mark_leaders(Builder *builder) {
    g_autoptr(GHashTable) clobbers = g_hash_table_new(NULL, NULL);
    for (uint32_t node = 0; node < builder->flow->count; node++) {
        Op *op = &builder->nodes[node].op;
        uint32_t target = jump_target(builder, node);
        if (target != NO_NODE) {
            builder->is_leader[target] = builder->is_target[target] = true;
        }
        if (op->kind == OP_BRANCH) {
            builder->is_leader[node + 1] = true;
        }
        if (op->kind == OP_CALL && never_returns(builder, &builder->nodes[node])) {
            op->kind = OP_TRAP;
        } else if (op->kind == OP_CALL && op->target.kind == OPERAND_NUMBER &&
                   builder->coroutine->compiler == COMPILER_GCC) {
            op->spoiled = clobbers_of(builder->debuggee, clobbers, (Address)op->target.number);
        }
        const Operand *memory = op->source.kind == OPERAND_MEMORY ? &op->source : &op->target;
        if (memory->kind == OPERAND_MEMORY && memory->base == REGISTER_NONE) {
            g_hash_table_add(builder->data, GSIZE_TO_POINTER(memory->number));
        }
    }
}

static bool frees_frame(const Builder *builder, const Node *node, const Machine *before) {
    Term argument = before->registers[REGISTER_RDI];
    if (argument.kind != TERM_FRAME || argument.number != 0) {
        return false;
    }
    const char *callee = flow_callee(builder->debuggee, node);
    return callee && (g_str_has_prefix(callee, "_Zdl") || strstr(callee, "dlEPv") ||
                      strcmp(callee, "free") == 0);
}

static void record_node(Builder *builder, uint32_t index, const Machine *before) {
    Node *node = &builder->nodes[index];
    node->reached = true;
    node->home = machine_home(before);
    node->ends_body = frees_frame(builder, node, before);
    Term size = before->registers[REGISTER_RSI];
    if (node->ends_body && size.kind == TERM_NUMBER &&
        g_str_has_suffix(flow_callee(builder->debuggee, node), "Pvm")) {
        builder->flow->freed_size = (uint64_t)size.number;
    }
    if (falls_through(builder, index) && !builder->is_leader[index + 1]) {
        g_array_append_val(builder->edges, ((Edge){index, index + 1}));
    }

    const Op *op = &node->op;
    if (op->kind != OP_MOVE || op->target.kind != OPERAND_MEMORY) {
        return;
    }
    Assumptions assumptions = assumptions_at(builder, index);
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
        if (!builder->machines[leader]) {
            continue;
        }
        Machine machine;
        uint32_t last = run_block(builder, leader, &machine, record_node);
        g_array_set_size(targets, 0);
        find_targets(builder, last, &machine, targets);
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
    while (!builder->machines[lead->node]) {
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
            while (!builder->machines[leader]) {
                leader--;
            }
            Machine machine;
            run_block(builder, leader, &machine, NULL);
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

static int compare_parts(const void *left, const void *right) {
    const CodePart *a = left;
    const CodePart *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static bool starts_ramp(Debuggee *debuggee, const CodePart *part) {
    const Symbol *symbol = debuggee->ops->symbol_at(debuggee, part->start);
    return part->role == ROLE_RAMP && symbol && !strstr(symbol->name, ".cold");
}

static void decode_parts(Builder *builder, Arena *arena, GArray *parts) {
    Debuggee *debuggee = builder->debuggee;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GArray) ramps = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    g_array_sort(parts, compare_parts);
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
        x86_decode(bytes, debuggee->ops->read(debuggee, part->start, bytes, size), part->start,
                   ops);
        if (ops->len > 0 && starts_ramp(debuggee, part)) {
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

static const Flow *build(Debuggee *debuggee, Arena *arena, const Coroutine *coroutine,
                         const CodePart *parts, uint32_t part_count) {
    Flow *flow = arena_alloc(arena, sizeof *flow);
    flow->resume = NO_NODE;
    if (g_strcmp0(debuggee->ops->architecture(debuggee), "x86_64") != 0) {
        return flow;
    }
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(CodePart));
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) handlers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(FrameStore));
    g_autoptr(GHashTable) data = g_hash_table_new(NULL, NULL);
    g_autoptr(Arena) scratch = arena_new();
    Builder builder = {.debuggee = debuggee,
                       .coroutine = coroutine,
                       .flow = flow,
                       .queue = queue,
                       .data = data,
                       .handlers = handlers,
                       .edges = edges,
                       .stores = stores};
    decode_parts(&builder, arena, g_array_append_vals(sorted, parts, part_count));
    builder.is_leader = arena_array(scratch, bool, flow->count + 1);
    builder.is_target = arena_array(scratch, bool, flow->count);
    builder.is_settled = arena_array(scratch, bool, flow->count);
    builder.is_queued = arena_array(scratch, bool, flow->count);
    builder.machines = arena_array(scratch, Machine *, flow->count);
    for (uint32_t i = 0; i < flow->ramps.count; i++) {
        builder.is_leader[flow->ramps.nodes[i]] = true;
    }

    mark_leaders(&builder);
    solve(&builder);
    record(&builder, arena);
    split_stores(&builder);
    flow->handlers = (NodeList){arena_elements(arena, handlers), handlers->len};
    flow->stores = arena_elements(arena, stores);
    flow->store_count = stores->len;
    forget_machines(&builder);
    return flow;
}

const Flow *flow_of(Catalog *catalog, const Coroutine *coroutine) {
    Learnt *learnt = catalog_learnt(catalog, coroutine);
    if (!learnt->flow) {
        uint32_t count;
        const CodePart *parts = catalog_parts(catalog, coroutine, &count);
        learnt->flow =
            build(catalog_debuggee(catalog), catalog_arena(catalog), coroutine, parts, count);
    }
    return learnt->flow;
}

const Flow *flow_of_host(Catalog *catalog, Arena *arena, const Coroutine *coroutine,
                         const Symbol *host) {
    CodePart part = {coroutine, ROLE_RAMP, host->start, host->start + host->size};
    return build(catalog_debuggee(catalog), arena, coroutine, &part, 1);
}

const Flow *flow_of_destroy(Catalog *catalog, Arena *arena, const Coroutine *coroutine) {
    const CodePart *found = catalog_part_at(catalog, coroutine->destroy);
    Coroutine destroyer = {.compiler = coroutine->compiler, .resume = coroutine->destroy};
    CodePart part = {&destroyer, ROLE_RESUME, coroutine->destroy,
                     found ? found->end : coroutine->destroy};
    return build(catalog_debuggee(catalog), arena, &destroyer, &part, 1);
}
