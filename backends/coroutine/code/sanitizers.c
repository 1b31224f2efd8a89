#include "coroutine/code/sanitizers.h"

enum {
    /* AddressSanitizer's map of memory, in which 0 means that an access is good. */
    SHADOW_OFFSET = 0x7fff8000,
    /* How many instructions may prepare the call that reports a fault. */
    REPORT_REACH = 16,
};

static bool is_detour(const char *callee) {
    static const char *const prefixes[] = {"__asan_report_", "__asan_stack_malloc_",
                                           "__ubsan_handle_"};
    for (size_t i = 0; callee && i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(callee, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static bool leads_to_detour(const Flow *flow, uint32_t node) {
    for (int reach = 0; reach < REPORT_REACH && node < flow->count; reach++) {
        const Op *op = &flow->nodes[node].op;
        if (op->kind >= OP_CALL && op->kind != OP_JUMP) {
            return op->kind == OP_CALL && is_detour(flow->nodes[node].callee);
        }
        node = op->kind == OP_JUMP ? flow_node_at(flow, flow->nodes[node].destination) : node + 1;
    }
    return false;
}

static void clear_shadow(Operand *read) {
    if (read->kind == OPERAND_MEMORY && read->base != REGISTER_NONE &&
        read->number == SHADOW_OFFSET) {
        *read = (Operand){.kind = OPERAND_NUMBER, .size = read->size};
    }
}

bool sanitizers_bypass(Flow *flow) {
    bool found = false;
    for (uint32_t node = 0; node < flow->count; node++) {
        Op *op = &flow->nodes[node].op;
        clear_shadow(op->kind == OP_COMPARE ? &op->target : &op->source);
        if (op->kind != OP_BRANCH) {
            continue;
        }
        bool fails_if_taken =
            leads_to_detour(flow, flow_node_at(flow, flow->nodes[node].destination));
        if (fails_if_taken != leads_to_detour(flow, node + 1)) {
            op->condition = fails_if_taken ? IF_NEVER : IF_ALWAYS;
            found = true;
        }
    }
    return found;
}
