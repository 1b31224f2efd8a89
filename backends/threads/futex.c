#include "threads/futex.h"

#include "decode/locks.h"
#include "program/kernel/process.h"
#include "program/rust_library.h"
#include "program/stacks/variables.h"
#include "threads/glibc.h"

#include <linux/futex.h>
#include <string.h>
#include <time.h>

enum {
    LIBRARY_REACH = 48, /* frames */
    LOCK_PI_WITH_CLOCK = 13,
};

static bool read_futex(const BlockedCall *call, Futex *futex) {
    uint32_t operation = (uint32_t)call_argument(call, 1);
    *futex =
        (Futex){call_argument(call, 0), (uint32_t)call_argument(call, 2),
                .is_private = operation & FUTEX_PRIVATE_FLAG, .timeout = call_argument(call, 3)};
    futex->now = call_read_int(call, futex->address);
    futex->clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    operation &= FUTEX_CMD_MASK;
    futex->clock = operation == FUTEX_LOCK_PI ? CLOCK_REALTIME : futex->clock;
    futex->is_relative = operation == FUTEX_WAIT;
    futex->inherits_priority = operation == FUTEX_LOCK_PI || operation == LOCK_PI_WITH_CLOCK;
    return futex->address % sizeof(uint32_t) == 0 &&
           program_read(call->program, futex->address, &(char){0}, 1) == 1 &&
           (futex->is_relative || futex->inherits_priority || operation == FUTEX_WAIT_BITSET);
}

/* By the class of a method, which Rust may write as `<Type>::method`. */
static WaitKind kind_of_function(const char *function) {
    g_autofree char *name = name_without_arguments(function + (*function == '<'));
    char *end = *function == '<' ? strpbrk(name, "> ") : g_strrstr(name, "::");
    if (!end) {
        return WAIT_OTHER;
    }
    *end = '\0';
    return locks_kind_of_name(name_last_component(name));
}

static Address object_of_method(const BlockedCall *call, uint32_t index) {
    Value self = program_frame_variable(call->program, call->arena, call->thread, index, "this");
    self = self.type
               ? self
               : program_frame_variable(call->program, call->arena, call->thread, index, "self");
    return self.type && self.type->kind == TYPE_POINTER
               ? value_integer(&(ValueReader){call->program, call->arena}, self).value
               : 0;
}

static bool is_library(const NativeFrame *frame) {
    return frame->is_library || !frame->name ||
           rust_is_library(frame->name, frame->position.file, (const char *const[]){NULL});
}

/* A standard library builds one kind of wait from another, so its outermost frame tells most. */
static void refine_by_frames(const BlockedCall *call, WaitEdge *edge) {
    Wait *wait = &edge->wait;
    const NativeFrame *frame = NULL;
    for (uint32_t i = 0;
         i < LIBRARY_REACH && (frame = context_frame(call->context, call->thread, i)) &&
         is_library(frame);
         i++) {
        bool counts =
            frame->name &&
            (!wait->kind || g_str_has_prefix(frame->name + (*frame->name == '<'), "std::"));
        WaitKind kind = counts ? kind_of_function(frame->name) : WAIT_OTHER;
        if (kind) {
            wait->kind = kind;
            wait->address = object_of_method(call, i) ?: wait->address;
        }
    }
    /* C++'s atomics of other sizes share a few words of their library's. */
    const Symbol *symbol = program_symbol_at(call->program, wait->address);
    if (symbol &&
        (strstr(symbol->name, "waiter_pool") || strstr(symbol->name, "contention_table"))) {
        wait->address = 0;
    }
}

bool futex_wait(const BlockedCall *call, WaitEdge *edge) {
    Futex futex;
    if (!read_futex(call, &futex)) {
        return false;
    }
    *edge = (WaitEdge){{.address = futex.address}, .futex = futex.address};
    /* Another thread may have run on for a moment after this one was stopped. */
    edge->held = futex.now == futex.expected ? HELD_SOMEHOW : HELD_BY_NOBODY;
    glibc_describe(call, &futex, edge);
    if (!edge->key) {
        refine_by_frames(call, edge);
    }
    if (futex.timeout && futex.is_relative) {
        call_set_timeout(call, &edge->wait, call_read_seconds(call, futex.timeout));
    } else if (futex.timeout) {
        process_set_deadline(call->program, &edge->wait, futex.clock,
                             call_read_seconds(call, futex.timeout));
    }
    return true;
}
