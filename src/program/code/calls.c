#include "program/code/calls.h"

#include "program/code/op.h"

#include <string.h>

enum {
    FUNCTION_SIZE_LIMIT = 1 << 20,
    TAIL_CALL_DEPTH = 3,
};

/* Empty where it cannot be read. */
static GArray *decode(Program *program, Address start, uint64_t size) {
    GArray *ops = g_array_new(false, false, sizeof(Op));
    g_autofree uint8_t *bytes = size <= FUNCTION_SIZE_LIMIT ? g_malloc(size + 1) : NULL;
    if (bytes && program->architecture->decode &&
        program_read(program, start, bytes, size) == size) {
        program->architecture->decode(bytes, size, start, ops);
    }
    return ops;
}

/* Its length is 0 where the code is unknown. */
static Op call_before(Program *program, Address end) {
    const uint8_t *lengths = program->architecture->call_lengths;
    Op found = {0};
    for (size_t i = 0; lengths[i] && found.kind != OP_CALL; i++) {
        g_autoptr(GArray) ops = decode(program, end - lengths[i], lengths[i]);
        if (ops->len > 0) {
            found = g_array_index(ops, Op, 0);
            found = found.length == lengths[i] ? found : (Op){.length = 1};
        }
    }
    return found;
}

bool call_precedes(Program *program, Address return_address) {
    Op call = call_before(program, return_address);
    return call.kind == OP_CALL || call.length == 0;
}

/* NULL where it is computed. */
static const Symbol *destination_of(Program *program, const Op *op) {
    const Operand *target = &op->target;
    bool is_slot = target->kind == OPERAND_MEMORY && target->base == REGISTER_NONE &&
                   target->index == REGISTER_NONE;
    Address address = target->kind == OPERAND_NUMBER ? (Address)target->number
                      : is_slot ? program_word(program, (Address)target->number)
                                : 0;
    const Symbol *symbol = program_symbol_at(program, address);
    return symbol && symbol->is_stub ? program_find_symbol(program, symbol->name) : symbol;
}

/* A compiler's cold parts and clones have a suffix. */
static bool is_same_function(const Symbol *one, const Symbol *other) {
    size_t length = strcspn(one->name, ".");
    return one->start == other->start ||
           (length == strcspn(other->name, ".") && strncmp(one->name, other->name, length) == 0);
}

static CallMatch leads_to(Program *program, const Op *op, const Symbol *callee, int depth) {
    const Symbol *function = destination_of(program, op);
    if (!function || !callee || depth == TAIL_CALL_DEPTH) {
        return CALL_MAY_MATCH;
    }
    if (is_same_function(function, callee)) {
        return CALL_MATCHES;
    }
    g_autoptr(GArray) ops = decode(program, function->start, function->size);
    CallMatch best = ops->len ? CALL_DIFFERS : CALL_MAY_MATCH;
    for (guint i = 0; i < ops->len && best != CALL_MATCHES; i++) {
        const Op *jump = &g_array_index(ops, Op, i);
        bool stays = jump->target.kind == OPERAND_NUMBER &&
                     (Address)jump->target.number - function->start < function->size;
        if ((jump->kind == OP_JUMP || jump->kind == OP_BRANCH) && !stays) {
            CallMatch match = leads_to(program, jump, callee, depth + 1);
            best = MAX(best, match);
        }
    }
    return best;
}

CallMatch call_leads_to(Program *program, Address return_address, const Symbol *callee) {
    Op call = call_before(program, return_address);
    return call.kind == OP_CALL ? leads_to(program, &call, callee, 0)
           : call.length        ? CALL_DIFFERS
                                : CALL_MAY_MATCH;
}

bool code_has_switched_stacks(Program *program, Address site) {
    const Symbol *function = program_symbol_at(program, site);
    g_autoptr(GArray) ops =
        function ? decode(program, function->start, site - function->start) : NULL;
    bool has_switched = false;
    for (guint i = 0; ops && i < ops->len; i++) {
        const Op *op = &g_array_index(ops, Op, i);
        has_switched = op->kind != OP_RETURN &&
                       (has_switched ||
                        (op->kind == OP_MOVE &&
                         operand_is_register(&op->target, program->architecture->stack_pointer)));
    }
    return has_switched;
}

bool code_returns_from_signal(Program *program, Address address) {
    size_t size = program->architecture->signal_return_size;
    g_autofree uint8_t *code = g_malloc(size);
    return size > 0 && program_read(program, address, code, size) == size &&
           memcmp(code, program->architecture->signal_return, size) == 0;
}
