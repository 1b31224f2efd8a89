#include "threads/call.h"

#include "decode/frames.h"
#include "program/stacks/stack.h"

#include <errno.h>
#include <string.h>

enum {
    /* What the kernel leaves as the result of a call that it may restart. */
    FIRST_RESTART_CODE = 512,
    LAST_RESTART_CODE = 516,
    WRAPPER_REACH = 4, /* frames */
};

static bool was_interrupted(const BlockedCall *call) {
    const Architecture *architecture = call->program->architecture;
    const NativeFrame *top = context_frame(call->context, call->thread, 0);
    char code[sizeof(uint32_t)];
    size_t size = strlen(architecture->system_call);
    if (!top || program_read(call->program, top->pc - size, code, size) != size ||
        memcmp(code, architecture->system_call, size) != 0) {
        return false;
    }
    uint64_t error = -frames_register(call->context, call->thread, 0, architecture->call_result);
    return error == EINTR || (error >= FIRST_RESTART_CODE && error <= LAST_RESTART_CODE);
}

/* By the C library's function around it. Only the futex has none. */
static const char *name_by_wrapper(const BlockedCall *call) {
    const NativeFrame *frame = NULL;
    bool makes_call = true;
    for (uint32_t i = 0;
         i < WRAPPER_REACH && (frame = context_frame(call->context, call->thread, i)); i++) {
        const char *symbol = frame->symbol && (makes_call || frame->in_system_module)
                                 ? frame->symbol + strspn(frame->symbol, "_")
                                 : "";
        /* From glibc 2.41 on, a wrapper leaves the call to these. */
        makes_call = frame->inlined ? makes_call : strstr(symbol, "syscall_cancel") != NULL;
        for (const SystemCall *known = call->program->architecture->blocking_calls; known->name;
             known++) {
            if (g_str_equal(symbol, known->name)) {
                return known->name;
            }
        }
    }
    return "futex";
}

bool call_find(BlockedCall *call) {
    const Architecture *architecture = call->program->architecture;
    uint64_t number = 0;
    if (!was_interrupted(call)) {
        return false;
    }
    /* A timed call that an earlier stop has cut short goes on under another number. */
    if (!program_frame_register(call->program, call->thread, 0, architecture->call_in_progress,
                                &number) ||
        number == architecture->restart_call) {
        call->name = name_by_wrapper(call);
    }
    for (const SystemCall *known = architecture->blocking_calls; known->name; known++) {
        call->name = !call->name && known->number == number ? known->name : call->name;
    }
    return call->name;
}

uint64_t call_argument(const BlockedCall *call, int number) {
    return frames_register(call->context, call->thread, 0,
                           call->program->architecture->call_arguments[number]);
}

uint32_t call_read_int(const BlockedCall *call, Address address) {
    uint32_t word = 0;
    return program_read(call->program, address, &word, sizeof word) == sizeof word ? word : 0;
}

double call_read_seconds(const BlockedCall *call, Address address) {
    return (double)(int64_t)program_word(call->program, address) +
           (double)program_word(call->program, address + sizeof(int64_t)) / 1e9;
}

void call_set_timeout(const BlockedCall *call, Wait *wait, double seconds) {
    wait->is_timed = wait->has_due = wait->inferred = true;
    wait->due_in = seconds;
    wait->note =
        arena_printf(call->arena, "%s%sthe time is the whole timeout, of which some is gone",
                     wait->note ? wait->note : "", wait->note ? "; " : "");
}
