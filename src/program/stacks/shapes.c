#include "program/stacks/shapes.h"

#include "program/code/calls.h"
#include "program/stacks/unwinder.h"

#include <string.h>

enum {
    DEPTH_LIMIT = 1 << 20,
};

/* A return address, with those inside it. Past the outermost, it is whatever word lies there. */
typedef struct Node {
    const struct Node *callee;
    Address pc;
    PlainUnwinding unwinding;
    StackShape shape; /* of the stacks that end here */
    struct Node *last_caller;
} Node;

static guint hash_node(const void *data) {
    const Node *node = data;
    return (guint)(((GPOINTER_TO_SIZE(node->callee) ^ node->pc) * UINT64_C(0x9e3779b97f4a7c15)) >>
                   32);
}

static gboolean is_same_node(const void *left, const void *right) {
    return memcmp(left, right, offsetof(Node, unwinding)) == 0;
}

static Node *find_node(Program *program, Node *callee, Address pc) {
    if (callee && callee->last_caller && callee->last_caller->pc == pc) {
        return callee->last_caller;
    }
    Node *node = g_hash_table_lookup(program->shapes, &(Node){callee, pc});
    if (!node) {
        node = g_memdup2(&(Node){callee, pc}, sizeof *node);
        g_hash_table_add(program->shapes, node);
    }
    if (callee) {
        callee->last_caller = node;
    }
    return node;
}

static Address word_at(Program *program, StackBytes near, Address address) {
    Address word = 0;
    if (address - near.start >= near.size || near.size - (address - near.start) < sizeof word) {
        return program_word(program, address);
    }
    memcpy(&word, near.bytes + (address - near.start), sizeof word);
    return word;
}

/* NULL unless a stack like it has been learnt. */
static const StackShape *recognise(Program *program, const Registers *saved, StackBytes near,
                                   Address *top) {
    Address sp = saved->values[program->architecture->stack_pointer];
    Address fp = saved->values[program->architecture->frame_pointer];
    Node *node = find_node(program, NULL, saved->pc);
    while (node->unwinding.is_known) {
        PlainUnwinding how = node->unwinding;
        *top = sp = (how.from_sp ? sp : fp) + (Address)(int64_t)how.cfa_offset;
        fp = how.saved_fp ? word_at(program, near, sp + (Address)(int64_t)how.saved_fp) : fp;
        node = find_node(program, node,
                         word_at(program, near, sp + (Address)(int64_t)how.saved_pc) &
                             program->architecture->code_mask);
    }
    return node->shape.sample ? &node->shape : NULL;
}

static const StackShape *learn(Program *program, const Registers *saved, Address *top) {
    StackShape shape = {program_add_stack(program, saved), STACK_SOUND};
    Frame frame = frame_new(program, saved, true);
    Node *node = find_node(program, NULL, saved->pc);
    bool is_plain = true;
    *top = 0;
    for (uint32_t depth = 0;; depth++) {
        Frame caller = {0};
        Unwound how = frame_unwind(&frame, &caller);
        how = frame.cfa <= *top || depth == DEPTH_LIMIT ? UNWOUND_IN_VAIN : how;
        *top = MAX(*top, frame.cfa);
        node->unwinding = frame_plain_unwinding(&frame);
        is_plain &= node->unwinding.is_known && frame.cfa;
        Address pc =
            node->unwinding.is_known
                ? program_word(program, frame.cfa + (Address)(int64_t)node->unwinding.saved_pc)
                : caller.registers.pc;
        node = find_node(program, node, pc & program->architecture->code_mask);
        if (how == UNWOUND_BY_GUESS || how == UNWOUND_IN_VAIN) {
            shape.soundness = MIN(shape.soundness, STACK_DOUBTFUL);
        }
        if (how >= UNWOUND_TO_END) {
            break;
        }
        if (how == UNWOUND_BY_TABLE && caller.site != caller.registers.pc &&
            !node->unwinding.is_known &&
            call_leads_to(program, caller.registers.pc, program_symbol_at(program, frame.site)) ==
                CALL_DIFFERS) {
            shape.soundness = STACK_STALE;
            break;
        }
        frame = caller;
    }
    /* One that cannot be recognised gets a node that no other finds. */
    node = is_plain && !node->unwinding.is_known ? node : find_node(program, node, shape.sample);
    node->shape = shape;
    return &node->shape;
}

const StackShape *shape_of_stack(Program *program, const Registers *saved, StackBytes near,
                                 Address *top) {
    if (!program->shapes) {
        program->shapes = g_hash_table_new_full(hash_node, is_same_node, g_free, NULL);
    }
    return recognise(program, saved, near, top) ?: learn(program, saved, top);
}
