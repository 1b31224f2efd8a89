#include "coroutine/code/solver.h"

#include "program/code/tables.h"

enum {
    TABLE_ENTRY_LIMIT = 1 << 16,
    /* How far before a jump through a table its bounds check may stand. */
    BOUNDS_CHECK_REACH = 12,
};

/* One for each node. Most of it only counts for the first of a block, its leader. */
typedef struct {
    Machine *machine; /* once it has been reached */
    bool is_leader;
    bool is_target;  /* of some jump, taken or not */
    bool is_settled; /* before the handlers were started, which then change nothing there */
    bool is_queued;
} NodeState;

struct Solver {
    Program *program;
    Address resume;
    const Flow *flow;
    const Node *nodes;
    NodeState *states;
    GArray *queue;
    bool found_leader;  /* in a jump table, so that the blocks were wrong */
    GHashTable *data;   /* addresses that the code mentions: a table ends at the next one */
    GArray *handlers;   /* uint32_t */
    Machine after_call; /* what holds after any call */
    bool has_call;
};

static uint32_t node_starting_at(const Solver *solver, Address address) {
    uint32_t node = flow_node_at(solver->flow, address);
    return node != NO_NODE && solver->nodes[node].op.address == address ? node : NO_NODE;
}

Assumptions solver_assumptions(const Solver *solver, uint32_t node) {
    return (Assumptions){solver->program, solver->nodes[node].in_ramp ? solver->resume : 0};
}

/* A jump from the ramp to the resume function is a call. */
static uint32_t jump_target(const Solver *solver, uint32_t node) {
    const Node *at = &solver->nodes[node];
    bool jumps = at->destination && (at->op.kind == OP_JUMP || at->op.kind == OP_BRANCH);
    uint32_t target = jumps ? node_starting_at(solver, at->destination) : NO_NODE;
    return target == solver->flow->resume ? NO_NODE : target;
}

static uint32_t table_length(const Solver *solver, uint32_t jump) {
    for (uint32_t at = jump; at > 0 && jump - at < BOUNDS_CHECK_REACH; at--) {
        const Op *op = &solver->nodes[at].op;
        const Op *before = &solver->nodes[at - 1].op;
        if (op->kind == OP_BRANCH && op->condition == IF_ABOVE && before->kind == OP_COMPARE &&
            before->source.kind == OPERAND_NUMBER) {
            return (uint32_t)MIN((uint64_t)before->source.number, TABLE_ENTRY_LIMIT) + 1;
        }
        if (solver->states[at].is_target || op->kind == OP_BRANCH) {
            break;
        }
    }
    return TABLE_ENTRY_LIMIT;
}

static bool read_memory(void *program, Address address, void *buffer, size_t size) {
    return program_read(program, address, buffer, size) == size;
}

static void add_table_targets(Solver *solver, uint32_t jump, Term term, GArray *targets) {
    MemoryReader memory = {read_memory, solver->program};
    JumpTable table = jump_table_anchored(
        (OpList){solver->nodes, sizeof *solver->nodes, solver->flow->count}, jump, &memory);
    if (!table.start && (term.kind == TERM_TABLE_OFFSET || term.kind == TERM_TABLE_ENTRY)) {
        table = jump_table_plain((Address)term.number, term.kind == TERM_TABLE_OFFSET);
    }
    uint32_t length = table.length ?: table_length(solver, jump);
    for (uint32_t i = 0; table.start && i < length; i++) {
        Address place = table.start + (Address)i * table.entry_size;
        Address entry = jump_table_target(&table, i, &memory);
        if (!entry || (i > 0 && g_hash_table_contains(solver->data, GSIZE_TO_POINTER(place)))) {
            return;
        }
        uint32_t target = node_starting_at(solver, entry);
        if (target != NO_NODE) {
            solver->found_leader |= !solver->states[target].is_leader;
            solver->states[target].is_leader = solver->states[target].is_target = true;
            g_array_append_val(targets, target);
        } else if (length == TABLE_ENTRY_LIMIT &&
                   flow_node_at(solver->flow, entry - 1) == NO_NODE) {
            /* A case that cannot happen points just past the code; anything else is no entry. */
            return;
        }
    }
}

static bool falls_through(const Solver *solver, uint32_t node) {
    const Op *op = &solver->nodes[node].op;
    return op->kind != OP_JUMP && op->kind != OP_RETURN && op->kind != OP_TRAP &&
           node + 1 < solver->flow->count && node + 1 != solver->flow->resume &&
           solver->nodes[node + 1].op.address == op->address + op->length;
}

void solver_targets(Solver *solver, uint32_t node, const Machine *machine, GArray *targets) {
    const Op *op = &solver->nodes[node].op;
    Verdict taken = op->kind == OP_BRANCH ? machine_decide(machine, op, NULL) : VERDICT_UNKNOWN;
    uint32_t next = node + 1;
    uint32_t target = jump_target(solver, node);
    if (falls_through(solver, node) && taken != VERDICT_YES) {
        g_array_append_val(targets, next);
    }
    if (target != NO_NODE && taken != VERDICT_NO) {
        g_array_append_val(targets, target);
    }
    if (op->kind == OP_JUMP && op->target.kind != OPERAND_NUMBER) {
        Assumptions assumptions = solver_assumptions(solver, node);
        add_table_targets(solver, node, machine_read(machine, &op->target, &assumptions), targets);
    }
}

static void reach(Solver *solver, uint32_t leader, const Machine *machine) {
    NodeState *state = &solver->states[leader];
    if (state->is_settled || (state->machine && !machine_merge(state->machine, machine))) {
        return;
    }
    state->machine = state->machine ? state->machine : g_memdup2(machine, sizeof *machine);
    if (!state->is_queued) {
        state->is_queued = true;
        g_array_append_val(solver->queue, leader);
    }
}

uint32_t solver_run(const Solver *solver, uint32_t leader, Machine *machine, Observer *observe,
                    void *payload) {
    *machine = *solver->states[leader].machine;
    Assumptions assumptions = solver_assumptions(solver, leader);
    for (uint32_t node = leader;; node++) {
        if (observe) {
            observe(payload, node, machine);
        }
        machine_run(machine, &solver->nodes[node].op, &assumptions);
        if (!falls_through(solver, node) || solver->states[node + 1].is_leader) {
            return node;
        }
    }
}

static void settle(Solver *solver) {
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < solver->queue->len; i++) {
        uint32_t leader = g_array_index(solver->queue, uint32_t, i);
        solver->states[leader].is_queued = false;
        Machine machine;
        g_array_set_size(targets, 0);
        solver_targets(solver, solver_run(solver, leader, &machine, NULL, NULL), &machine, targets);
        for (uint32_t j = 0; j < targets->len; j++) {
            reach(solver, g_array_index(targets, uint32_t, j), &machine);
        }
    }
    g_array_set_size(solver->queue, 0);
}

static void note_call(void *payload, uint32_t node, const Machine *before) {
    Solver *solver = payload;
    const Op *op = &solver->nodes[node].op;
    if (op->kind != OP_CALL && !(op->kind == OP_TRAP && solver->nodes[node].destination)) {
        return;
    }
    Op call = {.kind = OP_CALL, .spoiled = scratch_registers(before->architecture)};
    Machine after = *before;
    machine_run(&after, &call, NULL);
    if (machine_home(&after).base == REGISTER_NONE) {
        return;
    }
    Machine merged = solver->has_call ? solver->after_call : after;
    machine_merge(&merged, &after);
    if (machine_home(&merged).base != REGISTER_NONE) {
        solver->after_call = merged;
        solver->has_call = true;
    }
}

/* An exception lands in code to which nothing jumps, with the registers that calls preserve. */
static void start_handlers(Solver *solver, bool in_ramp) {
    Machine machine;
    solver->has_call = false;
    for (uint32_t node = 0; node < solver->flow->count; node++) {
        solver->states[node].is_settled = solver->states[node].machine != NULL;
        if (solver->states[node].machine && solver->nodes[node].in_ramp == in_ramp) {
            solver_run(solver, node, &machine, note_call, solver);
        }
    }
    bool is_cut_off = false;
    for (uint32_t node = 0; solver->has_call && node < solver->flow->count; node++) {
        is_cut_off = (is_cut_off || node == 0 || !falls_through(solver, node - 1)) &&
                     !solver->states[node].is_target && !solver->states[node].machine;
        if (is_cut_off && solver->nodes[node].op.kind != OP_NOTHING) {
            is_cut_off = false;
            if (solver->nodes[node].in_ramp == in_ramp) {
                solver->states[node].is_leader = true;
                g_array_append_val(solver->handlers, node);
                reach(solver, node, &solver->after_call);
            }
        }
    }
    settle(solver);
}

static void forget_machines(Solver *solver) {
    for (uint32_t node = 0; node < solver->flow->count; node++) {
        g_clear_pointer(&solver->states[node].machine, g_free);
        solver->states[node].is_settled = false;
    }
    g_array_set_size(solver->handlers, 0);
}

static void solve(Solver *solver) {
    const Flow *flow = solver->flow;
    do {
        forget_machines(solver);
        solver->found_leader = false;
        Machine entry = machine_at_entry(solver->program->architecture, true);
        if (flow->resume != NO_NODE) {
            reach(solver, flow->resume, &entry);
        }
        entry = machine_at_entry(solver->program->architecture, false);
        for (uint32_t i = 0; i < flow->ramps.count; i++) {
            reach(solver, flow->ramps.nodes[i], &entry);
        }
        settle(solver);
        start_handlers(solver, false);
        start_handlers(solver, true);
    } while (solver->found_leader);
}

static void mark_leaders(Solver *solver) {
    for (uint32_t node = 0; node < solver->flow->count; node++) {
        const Op *op = &solver->nodes[node].op;
        uint32_t target = jump_target(solver, node);
        if (target != NO_NODE) {
            solver->states[target].is_leader = solver->states[target].is_target = true;
        }
        if (op->kind == OP_BRANCH) {
            solver->states[node + 1].is_leader = true;
        }
        const Operand *memory = op->source.kind == OPERAND_MEMORY ? &op->source : &op->target;
        if (memory->kind == OPERAND_MEMORY && memory->base == REGISTER_NONE) {
            g_hash_table_add(solver->data, GSIZE_TO_POINTER(memory->number));
        }
    }
}

Solver *solver_new(Program *program, Address resume, const Flow *flow) {
    Solver *solver = g_new(Solver, 1);
    *solver = (Solver){
        .program = program,
        .resume = resume,
        .flow = flow,
        .nodes = flow->nodes,
        .states = g_new0(NodeState, flow->count + 1),
        .queue = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .data = g_hash_table_new(NULL, NULL),
        .handlers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < flow->ramps.count; i++) {
        solver->states[flow->ramps.nodes[i]].is_leader = true;
    }
    mark_leaders(solver);
    solve(solver);
    return solver;
}

void solver_free(Solver *solver) {
    forget_machines(solver);
    g_array_unref(solver->handlers);
    g_hash_table_unref(solver->data);
    g_array_unref(solver->queue);
    g_free(solver->states);
    g_free(solver);
}

bool solver_starts_block(const Solver *solver, uint32_t node) {
    return solver->states[node].machine != NULL;
}

NodeList solver_handlers(const Solver *solver, Arena *arena) {
    return (NodeList){arena_elements(arena, solver->handlers), solver->handlers->len};
}
