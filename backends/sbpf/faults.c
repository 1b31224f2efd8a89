#include "sbpf/faults.h"

#include <inttypes.h>

enum {
    PATH_LIMIT = 400,
};

/* The arguments are the file's name and its length, the line and the column. */
static char *describe_panic(Vm *vm) {
    const uint64_t *arguments = &vm->top.registers[1];
    char file[PATH_LIMIT + 1] = {0};
    const char *error = vm_read(vm, arguments[0], file, MIN(arguments[1], PATH_LIMIT));
    return g_strdup_printf("panicked at %s:%" PRIu64 ":%" PRIu64, error ? error : file,
                           arguments[2], arguments[3]);
}

static uint64_t register_value(const Vm *vm, uint8_t number) {
    return number < REGISTER_COUNT ? vm->top.registers[number] : 0;
}

static char *describe_access(const Vm *vm, const Operation *access) {
    bool is_load = access->effect == EFFECT_LOAD;
    Address base = register_value(vm, is_load ? access->source : access->destination);
    return g_strdup_printf("access violation: %d-byte %s 0x%" PRIx64, access->width,
                           is_load ? "load from" : "store to", base + (Address)access->offset);
}

static char *describe_call(const Vm *vm, const Operation *call) {
    const Code *code = vm->program->code;
    uint64_t pointer = register_value(vm, call->source);
    if (call->opcode == OPCODE_CALL_REGISTER && (pointer < vm_code_pointer(vm, code_start(code)) ||
                                                 pointer >= vm_code_pointer(vm, code_end(code)))) {
        return g_strdup_printf("call to 0x%" PRIx64 ", which is outside the code", pointer);
    }
    return g_strdup("call depth exceeded");
}

char *fault_describe(Vm *vm, const Operation *operation) {
    switch (operation->effect) {
    case EFFECT_PANIC:
        return describe_panic(vm);
    case EFFECT_ABORT:
        return g_strdup("aborted");
    case EFFECT_LOAD:
    case EFFECT_STORE:
        return describe_access(vm, operation);
    case EFFECT_CALL:
        return describe_call(vm, operation);
    case EFFECT_DIVISION:
        return g_strdup(register_value(vm, operation->source) ? "division overflow"
                                                              : "division by zero");
    case EFFECT_SYSCALL:
    case EFFECT_INVOKE:
        return g_strdup_printf("the system call %s failed", operation->syscall);
    default:
        return g_strdup("the VM refused the instruction");
    }
}
