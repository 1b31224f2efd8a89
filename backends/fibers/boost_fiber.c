#include "fibers/boost_fiber.h"

#include "program/values/access.h"

#include <stdlib.h>

enum {
    CONTROL_BYTES = 2048, /* a fiber's `context` lies this near above its stack */
    FRAME_WORD_LIMIT = 32,
    CONTEXT_BYTES = 224, /* its queue and its handle lie within these */
    NEAREST_SP = 64,     /* from a handle to the stack pointer that it stands for */
    FARTHEST_SP = 80,
    AARCH64_SP = 176,
};

struct WaitQueues {
    StopContext *context;
    uint64_t generation;
    GHashTable *nodes; /* by a list's head: its nodes in order of address, none if it is no list */
    GHashTable *types; /* by an interned name */
    GHashTable *by_sp; /* Fiber */
};

WaitQueues *wait_queues_new(StopContext *context) {
    WaitQueues queues = {
        context, 0, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_hash_table_new(NULL, NULL)};
    return g_memdup2(&queues, sizeof queues);
}

void wait_queues_free(WaitQueues *queues) {
    g_hash_table_unref(queues->nodes);
    g_hash_table_unref(queues->types);
    g_hash_table_unref(queues->by_sp);
    g_free(queues);
}

static void refresh(WaitQueues *queues) {
    if (queues->generation == context_generation(queues->context)) {
        return;
    }
    queues->generation = context_generation(queues->context);
    g_hash_table_remove_all(queues->nodes);
    g_hash_table_remove_all(queues->types);
    g_hash_table_remove_all(queues->by_sp);
    const FiberSet *set = context_fibers(queues->context);
    for (guint i = 0; i < set->all->len; i++) {
        g_hash_table_insert(queues->by_sp,
                            GSIZE_TO_POINTER(fiber_sp(set->program, set->all->pdata[i])),
                            set->all->pdata[i]);
    }
}

static const Type *type_named(WaitQueues *queues, const char *name) {
    if (!g_hash_table_contains(queues->types, name)) {
        g_hash_table_insert(queues->types, g_strdup(name),
                            (void *)program_find_type(context_program(queues->context), name));
    }
    return g_hash_table_lookup(queues->types, name);
}

static int by_value(const void *left, const void *right) {
    return (*(const Address *)left > *(const Address *)right) -
           (*(const Address *)left < *(const Address *)right);
}

static int against_fiber(const void *bounds, const void *node) {
    const Address *range = bounds;
    return (range[0] > *(const Address *)node) - (range[1] <= *(const Address *)node);
}

/* A queue is a ring of nodes, each of which lies with its fiber. */
static bool is_queued(WaitQueues *queues, Address head, const Fiber *fiber) {
    const FiberSet *set = context_fibers(queues->context);
    GArray *nodes = g_hash_table_lookup(queues->nodes, GSIZE_TO_POINTER(head));
    if (!nodes) {
        nodes = g_array_new(false, false, sizeof(Address));
        Address node = program_word(set->program, head);
        for (Address mark = 0; node && node != head && node != mark && nodes->len <= set->all->len;
             node = program_word(set->program, node)) {
            mark = nodes->len & (nodes->len + 1) ? mark : node;
            g_array_append_val(nodes, node);
        }
        g_array_sort(g_array_set_size(nodes, node == head ? nodes->len : 0), by_value);
        g_hash_table_insert(queues->nodes, GSIZE_TO_POINTER(head), nodes);
    }
    Address range[] = {fiber_sp(set->program, fiber), fiber->top + CONTROL_BYTES};
    return nodes->len && bsearch(range, nodes->data, nodes->len, sizeof head, against_fiber);
}

/* Its class is seldom described, so its handle is told by where that leads. A context that runs has
 * none, and lies above its thread's stack. */
static const Fiber *fiber_of_context(WaitQueues *queues, Address context) {
    const FiberSet *set = context_fibers(queues->context);
    for (guint i = 0; i < set->all->len && ((Fiber *)set->all->pdata[i])->state == FRAME_RUNNING;
         i++) {
        if (context - ((Fiber *)set->all->pdata[i])->top < CONTROL_BYTES) {
            return set->all->pdata[i];
        }
    }
    Address nearest = set->program->architecture == &ARCHITECTURE_AARCH64 ? AARCH64_SP : NEAREST_SP;
    for (Address at = context; at < context + CONTEXT_BYTES; at += sizeof at) {
        Address handle = program_word(set->program, at);
        for (Address sp = handle + nearest; handle && sp <= handle + MAX(nearest, FARTHEST_SP);
             sp += sizeof sp) {
            const Fiber *fiber = g_hash_table_lookup(queues->by_sp, GSIZE_TO_POINTER(sp));
            if (fiber && fiber->state != FRAME_RUNNING) {
                return fiber;
            }
        }
    }
    return NULL;
}

static bool has_queued(WaitQueues *queues, Address object, Value head, const Fiber *fiber) {
    if (!head.error) {
        return is_queued(queues, object + head.address, fiber);
    }
    const Fiber *joined = fiber_of_context(queues, object);
    bool is_found = false;
    for (Address at = object; joined && joined != fiber && at < object + CONTEXT_BYTES && !is_found;
         at += sizeof at) {
        is_found = is_queued(queues, at, fiber);
    }
    return is_found;
}

/* The method keeps `this` in a register or in its frame, for when it wakes. Without `head`, the
 * object is a context. */
static Address find_object(WaitQueues *queues, const Fiber *fiber, uint32_t index, Value head) {
    Program *program = context_program(queues->context);
    Frame frame;
    if (!program_frame(program, fiber->stack, index, &frame)) {
        return 0;
    }
    Address sp = frame.registers.values[program->architecture->stack_pointer];
    for (uint32_t i = 0; i < GENERAL_REGISTER_LIMIT + FRAME_WORD_LIMIT; i++) {
        Address slot = sp + (i - GENERAL_REGISTER_LIMIT) * sizeof slot;
        Address object = i < GENERAL_REGISTER_LIMIT
                             ? frame.registers.known >> i & 1 ? frame.registers.values[i] : 0
                         : slot < frame.cfa ? program_word(program, slot)
                                            : 0;
        bool is_own_node = object - fiber_sp(program, fiber) < frame.cfa - fiber_sp(program, fiber);
        if (object && !is_own_node && has_queued(queues, object, head, fiber)) {
            return object;
        }
    }
    return 0;
}

void boost_fiber_read_wait(WaitQueues *queues, Fiber *fiber, uint32_t index, const char *class,
                           WaitEdge *edge) {
    ValueReader reader = {context_program(queues->context), context_arena(queues->context)};
    bool is_join = edge->wait.kind == WAIT_JOIN;
    refresh(queues);
    const Type *type = is_join ? NULL : type_named(queues, class);
    Value head = value_nested(&reader, value_field(&reader, value_at(type, 0), "wait_queue_"),
                              "header_holder_");
    if (head.error && !is_join) {
        edge->wait.note = "the debug info lacks its type";
        return;
    }
    Address object = find_object(queues, fiber, index, head);
    if (!object) {
        edge->wait.note = "it is in no queue, so it may have been woken";
        return;
    }
    Address context =
        is_join ? object : integer_at(&reader, value_at(type, object), "owner_").value;
    const Fiber *owner = context ? fiber_of_context(queues, context) : NULL;
    edge->key = object;
    edge->type = type;
    edge->wait.address = is_join ? 0 : object;
    edge->held = context ? HELD_ALONE : HELD_BY_NOBODY;
    edge->owner = owner && owner->state == FRAME_RUNNING ? owner->stack : 0;
    edge->owning_fiber = owner && !edge->owner ? owner->address : 0;
}
