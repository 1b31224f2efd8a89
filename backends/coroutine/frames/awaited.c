/* g++ names each awaiter's member after its suspension point. Clang's have invented names and
 * types, so there the code tells: which class's members it calls, and on what part of the frame. */
#include "coroutine/frames/awaited.h"

#include "base/intern.h"
#include "coroutine/functions/symbols.h"
#include "coroutine/points/points.h"
#include "program/stacks/variables.h"

#include <string.h>

enum {
    GCC_FIRST_BODY_INDEX = 4,
    GCC_INDEX_STEP = 2,
    STEP_LIMIT = 48, /* instructions between a suspension and its awaiter's code */
    ENTRY_STEP_LIMIT = 20000,
    WRAPPER_SIZE_LIMIT = 1024,
};

static Awaited find_gcc_member(const Type *frame_type, uint32_t index) {
    if (index < GCC_FIRST_BODY_INDEX) {
        return (Awaited){0};
    }
    g_autofree char *number =
        g_strdup_printf("%u_", (index - GCC_FIRST_BODY_INDEX) / GCC_INDEX_STEP);
    uint32_t count = 0;
    const Member *members = type_members(frame_type, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = members[i].name;
        if ((g_str_has_prefix(name, "Aw") || g_str_has_prefix(name, "Yd")) &&
            g_str_has_prefix(name + strlen("Aw"), number)) {
            const Type *type = members[i].type;
            const Type *target = type->kind == TYPE_POINTER ? type_target(type) : NULL;
            return (Awaited){type_name(target ? target : type), type, members[i].offset};
        }
    }
    return (Awaited){0};
}

/* The class whose `await_suspend` a function is, by its mangled name or its plain one. */
static const char *class_of(const char *function) {
    static const char suffix[] = "::await_suspend";
    if (!function || !strstr(function, "await_suspend") || symbol_is_await_wrapper(function)) {
        return NULL;
    }
    g_autofree char *name = symbol_source_name(function);
    char *end = g_strrstr(name, suffix);
    if (!end || strstr(end, "::<lambda")) {
        return NULL;
    }
    *end = '\0';
    return intern(name);
}

/* The class whose `await_suspend` is inlined or called at this instruction. */
static const char *suspender_at(Program *program, const Node *node) {
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(program, node->op.address, &count);
    while (count-- > 0) {
        Dwarf_Die die = scopes[count].die;
        const char *symbol = die.addr ? die_linkage_name(&die) : NULL;
        const char *name = class_of(symbol ? symbol : scopes[count].function);
        if (name) {
            return name;
        }
    }
    return class_of(node->callee);
}

/* Along the code that has no choices, after the store of the index and then before it. */
static const char *suspender_near(Program *program, const Flow *flow, const IndexStore *store) {
    for (int backward = 0; backward < 2; backward++) {
        uint32_t at = store->last_own;
        for (int step = 0; step < STEP_LIMIT && at != NO_NODE; step++) {
            const Node *node = &flow->nodes[at];
            const char *name = suspender_at(program, node);
            if (name) {
                return name;
            }
            at = node_list_only(backward ? node->predecessors : node->successors);
            if (!backward && at != NO_NODE && flow->nodes[at].predecessors.count > 1) {
                break;
            }
        }
    }
    return NULL;
}

static bool is_stack_slot(const Program *program, const Operand *operand) {
    return operand->kind == OPERAND_MEMORY &&
           is_stack_register(program->architecture, operand->base) &&
           operand->index == REGISTER_NONE;
}

/* Unoptimised code computes addresses within the frame on entry, and spills them to the stack. */
static Term spilled_term(const Flow *flow, Program *program, const Operand *slot) {
    Machine machine = machine_at_entry(program->architecture, true);
    Assumptions assumptions = {.program = program};
    uint32_t at = flow->resume;
    for (int step = 0; step < ENTRY_STEP_LIMIT && at != NO_NODE; step++) {
        const Op *op = &flow->nodes[at].op;
        if (op->kind == OP_MOVE && is_stack_slot(program, &op->target) &&
            op->target.base == slot->base && op->target.number == slot->number) {
            return machine_read(&machine, &op->source, &assumptions);
        }
        machine_run(&machine, op, &assumptions);
        at = node_list_only(flow->nodes[at].successors);
    }
    return (Term){0};
}

/* The wrapper gets the awaiter first, and calls `await_suspend` on it or on a base of it. */
static Awaited find_in_wrapper(Program *program, Address wrapper, Term awaiter) {
    g_autoptr(GArray) nodes = nodes_decode(program, wrapper, WRAPPER_SIZE_LIMIT);
    Machine machine = machine_at_entry(program->architecture, false);
    machine.registers[program->architecture->arguments[0]] = awaiter;
    Assumptions assumptions = {.program = program};
    for (guint i = 0; i < nodes->len; i++) {
        Node node = g_array_index(nodes, Node, i);
        const char *name = class_of(node.callee);
        if (name) {
            Term object = machine_argument(&machine, 0);
            const Type *self = object.kind == TERM_FRAME
                                   ? program_local_type(program, node.destination, "this")
                                   : NULL;
            return (Awaited){name, self ? type_target(self) : NULL, (uint64_t)object.number};
        }
        if (node.op.kind == OP_RETURN || node.op.kind == OP_JUMP || node.op.kind == OP_TRAP) {
            break;
        }
        machine_run(&machine, &node.op, &assumptions);
    }
    return (Awaited){0};
}

/* Clang calls a wrapper of its own right after it has stored the index. */
static Awaited find_wrapped(Program *program, const Flow *flow, uint32_t at, bool is_unoptimised) {
    Machine machine = machine_at_entry(program->architecture, false);
    Assumptions assumptions = {.program = program};
    for (int step = 0; step < STEP_LIMIT && at != NO_NODE; step++) {
        const Node *node = &flow->nodes[at];
        /* Clang 19 gives it no symbol. */
        bool may_be_wrapper =
            symbol_is_await_wrapper(node->callee) ||
            (is_unoptimised && !(node->callee && g_str_has_prefix(node->callee, "_Z")));
        if (node->op.kind == OP_CALL && node->destination && may_be_wrapper) {
            return find_in_wrapper(program, node->destination, machine_argument(&machine, 0));
        }
        machine_run(&machine, &node->op, &assumptions);
        if (is_unoptimised && !node->in_ramp && node->op.kind == OP_MOVE &&
            node->op.target.kind == OPERAND_REGISTER && is_stack_slot(program, &node->op.source)) {
            machine.registers[node->op.target.base] = spilled_term(flow, program, &node->op.source);
        }
        at = node_list_only(node->successors);
    }
    return (Awaited){0};
}

static Awaited find_awaited(const Coroutine *coroutine, uint32_t index) {
    Program *program = coroutine->catalog->program;
    const Layout *layout = layout_of(coroutine);
    const Flow *flow = flow_of(coroutine);
    const Points *points = points_of(coroutine);
    Awaited awaited = {0};
    if (coroutine->compiler == COMPILER_GCC) {
        awaited = find_gcc_member(layout->frame_type, index);
    }
    for (uint32_t i = 0; !awaited.type && i < points->store_count; i++) {
        const IndexStore *store = &points->stores[i];
        if (store->index != index) {
            continue;
        }
        Awaited wrapped =
            find_wrapped(program, flow, store->last_own, layout->is_unoptimised_clang);
        awaited = wrapped.type_name ? wrapped : awaited;
        if (!awaited.type_name) {
            awaited.type_name = suspender_near(program, flow, store);
        }
    }
    return awaited;
}

Awaited awaited_by(const CoroutineFrame *frame) {
    uint32_t count = points_of(frame->coroutine)->count;
    if (frame->state != FRAME_WAITING || frame->bad_index || frame->index >= count) {
        return (Awaited){0};
    }
    Arena *arena = frame->coroutine->catalog->arena;
    CoroutineCache *cache = frame->coroutine->cache;
    if (!cache->awaited) {
        cache->awaited = arena_array(arena, const Awaited *, count);
    }
    if (!cache->awaited[frame->index]) {
        Awaited found = find_awaited(frame->coroutine, frame->index);
        cache->awaited[frame->index] = arena_copy(arena, &found, sizeof found);
    }
    return *cache->awaited[frame->index];
}
