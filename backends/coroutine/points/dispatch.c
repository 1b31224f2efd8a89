#include "coroutine/points/dispatch.h"

#include "coroutine/functions/outline.h"

enum {
    /* An unoptimised prologue computes the address of each of the frame's members. */
    STEP_LIMIT = 20000,
};

/* Where a node leads when the machine decides that; NO_NODE when it does not. */
static uint32_t decided_successor(const Flow *flow, uint32_t at, const Machine *machine,
                                  const Assumptions *assumptions, bool *by_index) {
    const Op *op = &flow->nodes[at].op;
    *by_index = false;
    Verdict taken = op->kind == OP_JUMP     ? VERDICT_YES
                    : op->kind == OP_BRANCH ? machine_decide(machine, op, by_index)
                                            : VERDICT_NO;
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
    Op parts[2];
    return address.kind == TERM_FRAME && layout->index_offset - (uint64_t)address.number <
                                             (uint64_t)op->target.size * op_split(op, parts);
}

/* Runs the code for as long as the index decides its way. */
uint32_t dispatch_target(const Coroutine *coroutine, const Layout *layout, uint32_t index,
                         bool *passed) {
    const Flow *flow = flow_of(coroutine);
    Assumptions assumptions = {coroutine->catalog->program, 0, layout->index_offset,
                               layout->index_width, index};
    g_autoptr(GArray) trail = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Machine machine = machine_at_entry(assumptions.program->architecture, true);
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
    for (uint32_t i = 0; passed && target != NO_NODE && i < dispatch_length; i++) {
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

static bool find_tested_index(const Coroutine *coroutine, const Flow *flow, Layout *layout) {
    Assumptions assumptions = {coroutine->catalog->program};
    Machine machine = machine_at_entry(assumptions.program->architecture, true);
    for (uint32_t at = flow->resume; at < flow->count && flow->nodes[at].op.kind < OP_CALL; at++) {
        const Op *op = &flow->nodes[at].op;
        const Operand *read = op->kind == OP_MOVE ? &op->source : &op->target;
        Term address = read->kind == OPERAND_MEMORY ? machine_address(&machine, read) : (Term){0};
        if (address.kind == TERM_FRAME && read->size <= sizeof(uint16_t)) {
            Layout tried = {.index_offset = (uint64_t)address.number, .index_width = read->size};
            if (dispatch_target(coroutine, &tried, 0, NULL) != flow->resume &&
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
static void find_stored_index(const Coroutine *coroutine, const Flow *flow, Layout *layout) {
    const Keywords *keywords = outline_of(coroutine)->keywords;
    for (const FrameStore *store = flow->stores; store < flow->stores + flow->store_count;
         store++) {
        if (store->size != 1 || !store->known || store->value == 0) {
            continue;
        }
        Site site = site_at(coroutine, flow->nodes[store->node].op.address);
        bool at_keyword =
            keywords && keywords_match(keywords, site.position.line, site.position.column).kind ==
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

void dispatch_find_index(const Coroutine *coroutine, Layout *layout) {
    if (!find_tested_index(coroutine, flow_of(coroutine), layout)) {
        find_stored_index(coroutine, flow_of(coroutine), layout);
    }
}
