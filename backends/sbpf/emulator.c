#include "sbpf/emulator.h"

#include "sbpf/arithmetic.h"
#include "sbpf/syscalls.h"

#include <string.h>

enum {
    /* Solana fails the call that would make a 64th caller. */
    SAFE_DEPTH = 63,
    /* Up to here a copy or a comparison has one price, and reading its bytes is quick. */
    MEMORY_CALL_LIMIT = 2048,
};

void emulator_init(Emulator *emulator, Vm *vm) {
    *emulator = (Emulator){
        .vm = vm,
        .callers = g_array_new(FALSE, FALSE, sizeof(VmFrame)),
        .memory = memory_new(vm->stub),
        .counts_units = vm->has_units,
    };
}

void emulator_clear(Emulator *emulator) {
    g_array_unref(emulator->callers);
    memory_clear(&emulator->memory);
}

static Emulation load(Emulator *emulator, Address address, void *buffer, size_t size) {
    const char *error = vm_read_from(emulator->vm, &emulator->memory, address, buffer, size);
    return !error                     ? EMULATION_DONE
           : error == MEMORY_UNMAPPED ? EMULATION_FAILS
                                      : EMULATION_DECLINED;
}

/* The stub does not tell what is read-only, and a store past an account's end can make it grow. */
static Emulation store(Emulator *emulator, Address address, const void *bytes, size_t size) {
    const InputAccount *account = input_account_at(emulator->vm->input, address);
    if (size == 0 || address < STACK_REGION) {
        return size == 0 ? EMULATION_DONE : EMULATION_FAILS;
    }
    if (account && !account->takes_stores) {
        return EMULATION_DECLINED;
    }
    const char *error = memory_write(&emulator->memory, address, bytes, size);
    return !error                                 ? EMULATION_DONE
           : error == MEMORY_UNMAPPED && !account ? EMULATION_FAILS
                                                  : EMULATION_DECLINED;
}

static Emulation access_memory(Emulator *emulator, const Operation *access) {
    uint64_t *registers = emulator->top.registers;
    Address address = registers[access->base] + (Address)access->offset;
    if (access->effect == EFFECT_STORE) {
        uint64_t value = operation_stores_register(access, emulator->vm->version)
                             ? registers[access->source]
                             : (uint64_t)access->immediate;
        return store(emulator, address, &value, access->width);
    }
    uint64_t value = 0;
    Emulation outcome = load(emulator, address, &value, access->width);
    if (outcome == EMULATION_DONE) {
        registers[access->destination] = value;
    }
    return outcome;
}

static Emulation compare(Emulator *emulator, const uint8_t *right, size_t size) {
    const uint64_t *arguments = &emulator->top.registers[1];
    uint8_t left[MEMORY_CALL_LIMIT];
    int32_t difference = 0;
    if (arguments[3] % sizeof difference != 0 ||
        load(emulator, arguments[0], left, size) != EMULATION_DONE) {
        return EMULATION_DECLINED;
    }
    for (size_t i = 0; i < size && !difference; i++) {
        difference = left[i] - right[i];
    }
    return store(emulator, arguments[3], &difference, sizeof difference);
}

/* Compilers make these calls so often that a round trip for each would show. */
static Emulation call_on_memory(Emulator *emulator, MemoryCall call) {
    const uint64_t *arguments = &emulator->top.registers[1];
    uint64_t size = arguments[2];
    uint64_t distance = MAX(arguments[0], arguments[1]) - MIN(arguments[0], arguments[1]);
    uint8_t bytes[MEMORY_CALL_LIMIT];
    if (size > sizeof bytes || (call == MEMORY_COPY && distance < size)) {
        return EMULATION_DECLINED;
    }
    if (call == MEMORY_SET) {
        memset(bytes, (uint8_t)arguments[1], size);
    } else if (load(emulator, arguments[1], bytes, size) != EMULATION_DONE) {
        return EMULATION_DECLINED;
    }
    Emulation outcome = call == MEMORY_COMPARE ? compare(emulator, bytes, size)
                                               : store(emulator, arguments[0], bytes, size);
    if (outcome != EMULATION_DONE) {
        return EMULATION_DECLINED;
    }
    emulator->top.registers[0] = 0;
    return outcome;
}

static Emulation call(Emulator *emulator, Operation *operation) {
    const Vm *vm = emulator->vm;
    VmFrame *top = &emulator->top;
    bool moves_frame = !version_has_dynamic_frames(vm->version);
    Address target = operation->opcode == OPCODE_CALL
                         ? operation->target
                         : top->registers[operation->source] - vm_code_pointer(vm, 0);
    if (emulator->callers->len >= SAFE_DEPTH || (moves_frame && !emulator->frame_stride) ||
        code_at(vm->code, target).effect == EFFECT_UNKNOWN) {
        return EMULATION_DECLINED;
    }
    VmFrame caller = vm_frame_as_caller(top);
    g_array_append_val(emulator->callers, caller);
    top->registers[FRAME_POINTER] += moves_frame ? emulator->frame_stride : 0;
    operation->next = target;
    return EMULATION_DONE;
}

static Emulation leave(Emulator *emulator, Operation *operation) {
    GArray *callers = emulator->callers;
    if (callers->len == 0) {
        return EMULATION_DECLINED;
    }
    const VmFrame *caller = &g_array_index(callers, VmFrame, callers->len - 1);
    if (caller->first_known > FIRST_SAVED_REGISTER) {
        return EMULATION_DECLINED;
    }
    for (int i = FIRST_SAVED_REGISTER; i < REGISTER_COUNT; i++) {
        emulator->top.registers[i] = caller->registers[i];
    }
    operation->next = caller->pc;
    g_array_set_size(callers, callers->len - 1);
    return EMULATION_DONE;
}

/* Changes the operation's `next` where control goes elsewhere. */
static Emulation carry_out(Emulator *emulator, Operation *operation) {
    uint64_t *registers = emulator->top.registers;
    switch (operation->effect) {
    case EFFECT_ARITHMETIC:
    case EFFECT_DIVISION:
        return arithmetic_result(operation, emulator->vm->version, registers,
                                 &registers[operation->destination])
                   ? EMULATION_DONE
                   : EMULATION_FAILS;
    case EFFECT_LOAD:
    case EFFECT_STORE:
        return access_memory(emulator, operation);
    case EFFECT_BRANCH:
    case EFFECT_JUMP:
        operation->next =
            arithmetic_branches(operation, registers) ? operation->target : operation->next;
        return EMULATION_DONE;
    case EFFECT_CALL:
        return call(emulator, operation);
    case EFFECT_EXIT:
        return leave(emulator, operation);
    case EFFECT_MEMORY:
        return emulator->memory_call_units
                   ? call_on_memory(emulator, syscall_memory_call(operation->syscall))
                   : EMULATION_DECLINED;
    default:
        return EMULATION_DECLINED;
    }
}

static uint64_t price_of(const Emulator *emulator, const Operation *operation) {
    return operation->effect == EFFECT_MEMORY ? MAX(emulator->memory_call_units, 1) : 1;
}

bool emulator_is_out_of_units(const Emulator *emulator) {
    Operation operation = code_at(emulator->vm->code, emulator->top.pc);
    return emulator->counts_units && emulator->top.units_left < price_of(emulator, &operation);
}

Emulation emulator_step(Emulator *emulator) {
    VmFrame *top = &emulator->top;
    Operation operation = code_at(emulator->vm->code, top->pc);
    uint64_t price = emulator->counts_units ? price_of(emulator, &operation) : 0;
    if (top->units_left < price) {
        return EMULATION_FAILS;
    }
    if (operation.destination >= REGISTER_COUNT || operation.source >= REGISTER_COUNT) {
        return EMULATION_DECLINED;
    }
    Emulation outcome = carry_out(emulator, &operation);
    if (outcome == EMULATION_DONE) {
        top->pc = operation.next;
        top->units_left -= price;
    }
    return outcome;
}

static void note_store(Emulator *emulator, Span span) {
    InputAccount *account = input_account_at(emulator->vm->input, span.start);
    if (account && span.size > 0) {
        emulator->doubted_account = account->takes_stores ? NULL : account;
        account->takes_stores = true;
        span = (Span){account->data, account->end - account->data};
    }
    memory_forget(&emulator->memory, span.start, span.size);
}

static void note_syscall(Emulator *emulator, const Operation *operation, const VmFrame *before) {
    Span written[SYSCALL_OUTPUT_LIMIT];
    if (!syscall_outputs(operation->syscall, before->registers, written)) {
        emulator_forget_memory(emulator);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++) {
        note_store(emulator, written[i]);
    }
    if (operation->effect == EFFECT_MEMORY && before->registers[3] <= MEMORY_CALL_LIMIT) {
        emulator->memory_call_units = MAX(before->units_left - emulator->vm->top.units_left, 1);
    }
}

void emulator_note_step(Emulator *emulator, const VmFrame *before) {
    const Vm *vm = emulator->vm;
    Operation operation = code_at(vm->code, before->pc);
    emulator->doubted_account = NULL;
    /* Early stubs count only at system calls. */
    emulator->counts_units &= vm->top.units_left < before->units_left;
    if (operation.syscall) {
        note_syscall(emulator, &operation, before);
    } else if (operation.effect == EFFECT_STORE && operation.base < REGISTER_COUNT) {
        Address address = before->registers[operation.base] + (Address)operation.offset;
        note_store(emulator, (Span){address, operation.width});
    } else if (operation.effect == EFFECT_CALL) {
        emulator->frame_stride =
            vm->top.registers[FRAME_POINTER] - before->registers[FRAME_POINTER];
    }
}

void emulator_forget_memory(Emulator *emulator) {
    memory_forget(&emulator->memory, STACK_REGION, G_MAXUINT64);
}
