#include "coroutine/points/dispatch.h"

enum {
    /* An unoptimised prologue computes the address of each of the frame's members. */
    STEP_LIMIT = 20000,
};

/* Where a node leads when the machine decides that; NO_NODE when it does not. */
static uint32_t decided_successor(const Flow *flow, uint32_t at, const Machine *machine,
                                  const Assumptions *assumptions, bool *by_index) {
    const Op *op = &flow->nodes[at].op;
    Verdict taken = op->kind == OP_JUMP     ? VERDICT_YES
                    : op->kind == OP_BRANCH ? machine_decide(machine, op->condition)
                                            : VERDICT_NO;
    *by_index = op->kind == OP_BRANCH && machine->flags.from_index;
    if (taken == VERDICT_UNKNOWN || op->kind == OP_RETURN || op->kind == OP_TRAP ||
        op->kind == OP_CALL) {
        return NO_NODE;
    }
    if (taken == VERDICT_NO) {
        return at + 1 < flow->count ? at + 1 : NO_NODE;
    }
    Term target = machine_read(machine, &op->target, assumptions);
    *by_index |= target.from_index;
    return target.kind == TERM_NUMBER ? flow_node_at(flow, (Address)target.number) : NO_NODE;
}

static bool overwrites_index(const Op *op, const Machine *machine, const Layout *layout) {
    if (op->kind != OP_MOVE || op->target.kind != OPERAND_MEMORY) {
        return false;
    }
    Term address = machine_address(machine, &op->target);
    return address.kind == TERM_FRAME &&
           layout->index_offset - (uint64_t)address.number < op->target.size;
}

/* Runs the code for as long as the index decides its way. */
static uint32_t run(Program *program, const Flow *flow, const Layout *layout, uint32_t index,
                    GArray *trail) {
    Assumptions assumptions = {program, 0, layout->index_offset, layout->index_width, index};
    Machine machine = machine_at_entry(true);
    uint32_t target = flow->resume;
    uint32_t dispatch_length = 0;
    for (uint32_t at = flow->resume; at != NO_NODE && trail->len < STEP_LIMIT;) {
        const Op *op = &flow->nodes[at].op;
        if (overwrites_index(op, &machine, layout)) {
            break;
        }
        if (op->kind == OP_TRAP && op->target.kind == OPERAND_NONE) {
            return NO_NODE;
        }
        g_array_append_val(trail, at);
        machine_run(&machine, op, &assumptions);
        bool by_index;
        at = decided_successor(flow, at, &machine, &assumptions, &by_index);
        if (by_index) {
            target = at;
            dispatch_length = trail->len;
        }
    }
    g_array_set_size(trail, dispatch_length);
    return target;
}

uint32_t dispatch_target(Program *program, const Flow *flow, const Layout *layout, uint32_t index,
                         bool *passed) {
    g_autoptr(GArray) trail = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t target = run(program, flow, layout, index, trail);
    for (uint32_t i = 0; passed && target != NO_NODE && i < trail->len; i++) {
        passed[g_array_index(trail, uint32_t, i)] = true;
    }
    return target;
}

/* Some index but the first is stored, or there would be nothing to branch on. */
static bool is_stored_as_index(const Flow *flow, uint64_t offset) {
    for (uint32_t i = 0; i < flow->store_count; i++) {
        const FrameStore *store = &flow->stores[i];
        if (store->known && offset - store->offset < MIN(store->size, sizeof store->value) &&
            (store->value >> 8 * (offset - store->offset) & UINT8_MAX) != 0) {
            return true;
        }
    }
    return false;
}

static bool find_tested_index(Program *program, const Flow *flow, Layout *layout) {
    Assumptions assumptions = {.program = program};
    Machine machine = machine_at_entry(true);
    for (uint32_t at = flow->resume; at < flow->count; at++) {
        const Op *op = &flow->nodes[at].op;
        if (op->kind >= OP_CALL) {
            return false;
        }
        const Operand *read = op->kind == OP_MOVE ? &op->source : &op->target;
        Term address = read->kind == OPERAND_MEMORY ? machine_address(&machine, read) : (Term){0};
        if (address.kind == TERM_FRAME && read->size <= sizeof(uint16_t)) {
            Layout tried = {.index_offset = (uint64_t)address.number, .index_width = read->size};
            if (dispatch_target(program, flow, &tried, 0, NULL) != flow->resume &&
                is_stored_as_index(flow, tried.index_offset)) {
                layout->index_offset = tried.index_offset;
                layout->index_width = tried.index_width;
                return true;
            }
        }
        machine_run(&machine, op, &assumptions);
    }
    return false;
}

/* Where every index leads to the same code, nothing tests it. It is still stored, at each keyword
 * and, with a position outside the body, at the final suspension. */
static void find_stored_index(Program *program, const Outline *outline, const Flow *flow,
                              Layout *layout) {
    for (const FrameStore *store = flow->stores; store < flow->stores + flow->store_count;
         store++) {
        if (store->size != 1 || !store->known || store->value == 0) {
            continue;
        }
        Site site = outline_site(outline, program, flow->nodes[store->node].op.address);
        bool at_keyword =
            outline->keywords &&
            keywords_match(outline->keywords, site.position.line, site.position.column).kind ==
                MATCH_KEYWORD;
        bool is_final = !site.in_body && store->node > 0 && flow->nodes[store->node - 1].ends_body;
        if (site.depth == 0 && (at_keyword || is_final)) {
            layout->index_offset = store->offset;
            layout->index_width = 1;
            if (is_final) {
                return;
            }
        }
    }
}

void dispatch_find_index(Program *program, const Outline *outline, const Flow *flow,
                         Layout *layout) {
    if (!find_tested_index(program, flow, layout)) {
        find_stored_index(program, outline, flow, layout);
    }
}
