#include "coroutine/code/copies.h"

enum {
    WAY_LIMIT = 256, /* instructions */
};

/* False unless the operand is memory at a fixed place in the frame. */
static bool offset_in_frame(const Node *node, const Operand *operand, uint64_t *offset) {
    *offset = (uint64_t)operand->number;
    return operand->kind == OPERAND_MEMORY && operand->index == REGISTER_NONE &&
           operand->base >= 0 && operand->base < GENERAL_REGISTER_LIMIT &&
           node->frame_registers >> operand->base & 1;
}

bool flow_takes_address(const Flow *flow, uint64_t start, uint64_t end) {
    for (const Node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        uint64_t offset = 0;
        if (node->op.kind == OP_ADDRESS && offset_in_frame(node, &node->op.source, &offset) &&
            offset >= start && offset < end) {
            return true;
        }
    }
    return false;
}

/* Copies of one value, in registers or in the frame, share a number. */
typedef struct {
    uint32_t in_register[GENERAL_REGISTER_LIMIT];
    struct {
        uint64_t offset;
        uint32_t size;
        uint32_t number;
    } slots[2 * WAY_LIMIT];
    uint32_t slot_count;
    uint32_t last_number;
} Copies;

static uint32_t *slot_number(Copies *copies, uint64_t offset, uint32_t size) {
    uint32_t at = 0;
    while (at < copies->slot_count && copies->slots[at].offset != offset) {
        at++;
    }
    if (at == copies->slot_count || copies->slots[at].size != size) {
        copies->slot_count += at == copies->slot_count;
        copies->slots[at].offset = offset;
        copies->slots[at].size = size;
        copies->slots[at].number = ++copies->last_number;
    }
    return &copies->slots[at].number;
}

/* NULL for an operand that is neither a general register nor in the frame. */
static uint32_t *number_of(Copies *copies, const Node *node, const Operand *operand) {
    uint64_t offset = 0;
    if (offset_in_frame(node, operand, &offset)) {
        return slot_number(copies, offset, operand->size);
    }
    return operand->kind == OPERAND_REGISTER && operand->base < GENERAL_REGISTER_LIMIT
               ? &copies->in_register[operand->base]
               : NULL;
}

/* A move of fewer than `size` bytes makes no copy. */
static void follow_part(Copies *copies, const Node *node, const Op *op, uint64_t size) {
    bool is_copy =
        op->kind == OP_MOVE && op->source.size == op->target.size && op->target.size >= size;
    const uint32_t *source = is_copy ? number_of(copies, node, &op->source) : NULL;
    uint32_t copied = source ? *source : ++copies->last_number;
    for (int base = 0; base < GENERAL_REGISTER_LIMIT; base++) {
        if (op_spoils(op, base)) {
            copies->in_register[base] = ++copies->last_number;
        }
    }
    uint64_t offset = 0;
    bool writes = op->kind != OP_COMPARE && op->kind != OP_TEST && op->kind != OP_TEST_BIT;
    bool stores = writes && offset_in_frame(node, &op->target, &offset);
    for (uint32_t i = 0; stores && i < copies->slot_count; i++) {
        if (copies->slots[i].offset - offset < op->target.size) {
            copies->slots[i].number = ++copies->last_number;
        }
    }
    uint32_t *target = source ? number_of(copies, node, &op->target) : NULL;
    if (target) {
        *target = copied;
    }
}

static void follow_copies(Copies *copies, const Node *node, uint64_t size) {
    Op parts[2];
    for (uint32_t i = 0, count = op_split(&node->op, parts); i < count; i++) {
        follow_part(copies, node, &parts[i], size);
    }
}

static Copies copies_at_start(void) {
    Copies copies = {0};
    for (int base = 0; base < GENERAL_REGISTER_LIMIT; base++) {
        copies.in_register[base] = ++copies.last_number;
    }
    return copies;
}

static GArray *list_saved(const Copies *copies, const uint32_t *in_register) {
    GArray *saved = g_array_new(false, false, sizeof(SavedRegister));
    for (uint32_t i = 0; i < copies->slot_count; i++) {
        for (int base = 0; base < GENERAL_REGISTER_LIMIT; base++) {
            SavedRegister copy = {base, copies->slots[i].offset, copies->slots[i].size};
            g_array_append_vals(saved, &copy, in_register[base] == copies->slots[i].number);
        }
    }
    return saved;
}

GArray *copies_before(const Flow *flow, uint32_t node, uint64_t size) {
    uint32_t way[WAY_LIMIT];
    uint32_t length = 0;
    while (length < WAY_LIMIT &&
           (node = node_list_only(flow->nodes[node].predecessors)) != NO_NODE) {
        way[length++] = node;
    }
    Copies copies = copies_at_start();
    while (length > 0) {
        follow_copies(&copies, &flow->nodes[way[--length]], size);
    }
    return list_saved(&copies, copies.in_register);
}

GArray *copies_of_arguments(const Flow *flow, uint32_t ramp, uint64_t size) {
    Copies copies = copies_at_start();
    for (uint32_t step = 0; step < WAY_LIMIT && ramp != NO_NODE; step++) {
        follow_copies(&copies, &flow->nodes[ramp], size);
        ramp = node_list_only(flow->nodes[ramp].successors);
    }
    return list_saved(&copies, copies_at_start().in_register);
}
