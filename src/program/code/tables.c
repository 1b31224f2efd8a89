#include "program/code/tables.h"

#include <stdlib.h>

enum {
    NOWHERE = -1,
    /* How far before its jump the reading of a table, and the check of its bounds, may stand. */
    REACH = 24,
    ENTRY_LIMIT = 4096,
    GAP_LIMIT = 8, /* entries in a row that the case before falls into */
};

JumpTable jump_table_plain(Address start, bool is_relative) {
    return is_relative ? (JumpTable){start, start, sizeof(int32_t), .is_signed = true}
                       : (JumpTable){start, 0, sizeof(Address)};
}

Address jump_table_target(const JumpTable *table, uint32_t index, const MemoryReader *memory) {
    uint64_t entry = 0;
    if (!memory->read(memory->payload, table->start + (Address)index * table->entry_size, &entry,
                      table->entry_size)) {
        return 0;
    }
    entry = table->is_signed ? sign_extend(entry, table->entry_size) : entry;
    return table->anchor + (entry << table->shift);
}

static const Op *op_at(OpList code, int64_t index) {
    return (const Op *)((const char *)code.elements + (size_t)index * code.stride);
}

/* The nearest instruction before that one to write the register. */
static int64_t writer_of(OpList code, int64_t before, int number, int64_t reach) {
    for (int64_t at = before - 1; number != REGISTER_NONE && at >= 0 && before - at <= reach;
         at--) {
        if (op_spoils(op_at(code, at), number)) {
            return at;
        }
    }
    return NOWHERE;
}

/* A table's address may be made ahead of a loop. So other paths may lie between, such as one that
 * restores the register and returns. 0 where none is found. */
static Address constant_in(OpList code, int64_t before, int8_t number) {
    Address offset = 0;
    while ((before = writer_of(code, before, number, before)) != NOWHERE) {
        const Op *op = op_at(code, before);
        bool is_sum = op->kind == OP_ADDRESS;
        if (is_sum || (op->kind == OP_MOVE && op->source.kind != OPERAND_MEMORY)) {
            offset += (Address)op->source.number;
            number = op->source.base;
        }
    }
    return number == REGISTER_NONE ? offset : 0;
}

/* How many values pass that branch, on the way on which it holds or fails; or 0. */
static uint32_t bound_at(OpList code, int64_t branch, bool holds) {
    const Op *op = op_at(code, branch);
    Condition condition = op->condition ^ !holds;
    int64_t at = branch - 1;
    while (at >= 0 && branch - at < REACH && op_at(code, at)->keeps_flags) {
        at--;
    }
    const Op *check = at >= 0 ? op_at(code, at) : op;
    return (check->kind == OP_COMPARE || check->kind == OP_SUBTRACT) &&
                   check->source.kind == OPERAND_NUMBER &&
                   (uint64_t)check->source.number < ENTRY_LIMIT &&
                   (condition == IF_NOT_ABOVE || condition == IF_BELOW)
               ? (uint32_t)check->source.number + (condition == IF_NOT_ABOVE)
               : 0;
}

/* The first branch or jump to that address. */
static int64_t way_to(OpList code, Address address) {
    for (uint32_t at = 0; at < code.count; at++) {
        const Op *op = op_at(code, at);
        if ((op->kind == OP_BRANCH || op->kind == OP_JUMP) && op->target.kind == OPERAND_NUMBER &&
            (Address)op->target.number == address) {
            return at;
        }
    }
    return NOWHERE;
}

static bool ends_path(const Op *op) {
    return op->kind == OP_JUMP || op->kind == OP_RETURN || op->kind == OP_TRAP;
}

/* The check falls through to the jump's block, or branches there. */
static uint32_t checked_length(OpList code, int64_t jump) {
    int64_t at = jump;
    for (int reach = 0; reach < REACH && at > 0; reach++) {
        const Op *before = op_at(code, at - 1);
        int64_t from = before->kind >= OP_CALL && before->kind != OP_BRANCH
                           ? way_to(code, op_at(code, at)->address)
                           : at - 1;
        if (from != NOWHERE && op_at(code, from)->kind == OP_BRANCH) {
            return bound_at(code, from, from != at - 1);
        }
        at = from;
    }
    return 0;
}

typedef enum {
    PLACE_OUTSIDE,
    PLACE_WITHIN_BLOCK,
    PLACE_BLOCK,
    PLACE_ORPHAN, /* a block to which only a table, or an exception, can lead */
} Place;

static int against_op(const void *address, const void *op) {
    return (*(const Address *)address > ((const Op *)op)->address) -
           (*(const Address *)address < ((const Op *)op)->address);
}

static Place place_at(OpList code, Address address) {
    /* A case that cannot happen may point just past the code. */
    Address inside = address - op_at(code, 0)->length;
    const Op *before = bsearch(&inside, code.elements, code.count, code.stride, against_op);
    return !before                            ? PLACE_OUTSIDE
           : way_to(code, address) != NOWHERE ? PLACE_BLOCK
           : ends_path(before)                ? PLACE_ORPHAN
           : before->kind >= OP_CALL          ? PLACE_BLOCK
                                              : PLACE_WITHIN_BLOCK;
}

static JumpTable table_read_by(OpList code, int64_t jump) {
    const Op *op = op_at(code, jump);
    int64_t adding = op->kind == OP_JUMP && op->target.kind == OPERAND_REGISTER
                         ? writer_of(code, jump, op->target.base, REACH)
                         : NOWHERE;
    const Op *sum = adding == NOWHERE ? op : op_at(code, adding);
    int64_t loading = sum->kind == OP_ADD && sum->source.kind == OPERAND_REGISTER
                          ? writer_of(code, adding, sum->source.base, REACH)
                          : NOWHERE;
    int64_t anchoring =
        loading == NOWHERE ? NOWHERE : writer_of(code, adding, sum->other.base, REACH);
    if (anchoring == NOWHERE) {
        return (JumpTable){0};
    }
    const Op *load = op_at(code, loading);
    const Op *anchor = op_at(code, anchoring);
    if (load->source.kind != OPERAND_MEMORY || load->source.index == REGISTER_NONE ||
        load->source.size > sizeof(int32_t) || anchor->kind != OP_ADDRESS ||
        anchor->source.base != REGISTER_NONE ||
        (Address)anchor->source.number < op_at(code, 0)->address ||
        (Address)anchor->source.number > op_at(code, code.count - 1)->address) {
        return (JumpTable){0};
    }
    return (JumpTable){constant_in(code, loading, load->source.base),
                       (Address)anchor->source.number, load->source.size, sum->source.shift,
                       load->kind == OP_MOVE_SIGNED || sum->source.is_signed};
}

/* Without a check, it is as long as it must be for the orphans that it names, and then for as long
 * as it leads to blocks; but it ends at the function's next table. */
static uint32_t likely_length(OpList code, const JumpTable *table, const MemoryReader *memory) {
    uint64_t room = ENTRY_LIMIT;
    for (uint32_t at = 0; at < code.count; at++) {
        Address other = table_read_by(code, at).start;
        room = other > table->start ? MIN(room, (other - table->start) / table->entry_size) : room;
    }
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    uint32_t length = 0;
    for (uint32_t index = 0; index < room && index < length + GAP_LIMIT; index++) {
        Address target = jump_table_target(table, index, memory);
        Place place = place_at(code, target);
        if (place == PLACE_OUTSIDE) {
            break;
        }
        bool is_new = g_hash_table_add(named, GSIZE_TO_POINTER(target));
        if ((place == PLACE_ORPHAN && is_new) || (place >= PLACE_BLOCK && index == length)) {
            length = index + 1;
        }
    }
    return length;
}

JumpTable jump_table_anchored(OpList code, uint32_t jump, const MemoryReader *memory) {
    JumpTable table = table_read_by(code, jump);
    if (table.start) {
        table.length = checked_length(code, jump) ?: likely_length(code, &table, memory);
    }
    return table.length ? table : (JumpTable){0};
}
