#include "fibers/waits.h"

#include "decode/locks.h"
#include "fibers/boost_fiber.h"
#include "program/kernel/process.h"
#include "program/stacks/variables.h"
#include "program/values/sockets.h"

enum {
    LIBRARY_DEPTH_LIMIT = 96,
};

struct FiberWaits {
    StopContext *context;
    WaitQueues *queues;
};

FiberWaits *fiber_waits_new(StopContext *context) {
    return g_memdup2(&(FiberWaits){context, wait_queues_new(context)}, sizeof(FiberWaits));
}

void fiber_waits_free(FiberWaits *waits) {
    wait_queues_free(waits->queues);
    g_free(waits);
}

static WaitKind kind_of_method(const char *class, const char *method) {
    if (g_str_equal(class, "boost::fibers::context")) {
        return g_str_equal(method, "join") ? WAIT_JOIN : WAIT_OTHER;
    }
    if (g_str_equal(class, "boost::this_fiber")) {
        return g_str_has_prefix(method, "sleep") ? WAIT_TIMER : WAIT_OTHER;
    }
    const char *bare = name_last_component(class);
    WaitKind kind = locks_kind_of_name(bare);
    if (strstr(bare, "socket")) {
        return WAIT_SOCKET;
    }
    return g_str_equal(bare, "wait_queue") || g_str_has_prefix(class, "std::") ? WAIT_OTHER : kind;
}

static void read_object(FiberWaits *waits, Fiber *fiber, uint32_t index, const char *class,
                        WaitEdge *edge) {
    ValueReader reader = {context_program(waits->context), context_arena(waits->context)};
    WaitKind kind = edge->wait.kind;
    if (g_str_has_prefix(class, "boost::fibers::") && (kind == WAIT_MUTEX || kind == WAIT_JOIN)) {
        boost_fiber_read_wait(waits->queues, fiber, index, class, edge);
        return;
    }
    Value object = value_pointee(
        &reader, program_frame_variable(reader.program, reader.arena, fiber->stack, index, "this"));
    if (object.error) {
        return;
    }
    edge->wait.address = object.address;
    edge->type = object.type;
    edge->key = kind == WAIT_MUTEX ? object.address : 0;
    IntegerValue number =
        kind == WAIT_SOCKET ? value_socket_number(&reader, object) : (IntegerValue){OPTIMISED_OUT};
    if (!number.error && (int)number.value >= 0) {
        edge->wait.descriptor = process_descriptor(reader.program, reader.arena, (int)number.value);
    }
}

/* The outermost such method is the one that the program has called. */
bool fiber_waits_read(FiberWaits *waits, Fiber *fiber, WaitEdge *edge) {
    StackId stack = fiber_stack(context_program(waits->context), fiber);
    g_autofree char *class = NULL;
    uint32_t index = 0;
    const NativeFrame *frame = NULL;
    for (uint32_t i = 0; stack && i < LIBRARY_DEPTH_LIMIT &&
                         (frame = context_frame(waits->context, stack, i)) && frame->is_library;
         i++) {
        g_autofree char *name = name_without_arguments(frame->name ?: "");
        char *method = (char *)name_last_component(name);
        if (method == name) {
            continue;
        }
        method[-(int)strlen("::")] = '\0';
        WaitKind kind = kind_of_method(name, method);
        edge->wait.is_timed |= strstr(method, "_until") || strstr(method, "timed");
        /* A method that was inlined into its caller may have kept no `this`. */
        if (kind && !(frame->inlined && g_strcmp0(name, class) == 0)) {
            edge->wait.kind = kind;
            index = i;
            g_free(class);
            class = g_steal_pointer(&name);
        }
    }
    if (class) {
        read_object(waits, fiber, index, class, edge);
    }
    return class;
}
