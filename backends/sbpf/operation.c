#include "sbpf/operation.h"

#include "sbpf/opcode.h"
#include "sbpf/syscalls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPCODE_JUMP = 0x05,
    OPCODE_EXIT = 0x95,
};

bool version_has_dynamic_frames(int version) {
    return version == 1 || version == 2;
}

bool version_is_static(int version) {
    return version >= 3;
}

/* v2 moved loads and stores into the arithmetic classes. */
static uint8_t access_width(uint8_t opcode, int version) {
    static const uint8_t widths[] = {4, 2, 1, 8};
    static const uint8_t v2_widths[16] = {[2] = 1, [3] = 2, [8] = 4, [9] = 8};
    int class = opcode & CLASS_MASK;
    if (version == 2) {
        return class == CLASS_ALU32 || class == CLASS_ALU64 ? v2_widths[opcode >> 4] : 0;
    }
    return class >= CLASS_LOAD && class <= CLASS_STORE ? widths[opcode >> 3 & 3] : 0;
}

static Effect effect_of(uint8_t opcode, int version) {
    int class = opcode & CLASS_MASK;
    if (access_width(opcode, version)) {
        return class == CLASS_LOAD || class == CLASS_ALU32 ? EFFECT_LOAD : EFFECT_STORE;
    }
    if (opcode == OPCODE_CALL || opcode == OPCODE_CALL_REGISTER) {
        return EFFECT_CALL;
    }
    if (opcode == OPCODE_EXIT || opcode == OPCODE_JUMP) {
        return opcode == OPCODE_EXIT ? EFFECT_EXIT : EFFECT_JUMP;
    }
    if (class == CLASS_JUMP || (class == CLASS_JUMP32 && version != 2)) {
        return EFFECT_BRANCH;
    }
    bool divides =
        class == CLASS_JUMP32 || opcode >> 4 == ALU_DIVIDE || opcode >> 4 == ALU_REMAINDER;
    return divides ? EFFECT_DIVISION : EFFECT_ARITHMETIC;
}

static uint32_t immediate_of(const uint8_t *slot) {
    uint32_t immediate;
    memcpy(&immediate, slot + 4, sizeof immediate);
    return GUINT32_FROM_LE(immediate);
}

Operation operation_decode(const uint8_t *bytes, size_t available, Address address, int version) {
    Operation operation = {
        .address = address,
        .next = address + SLOT_SIZE,
        .effect = effect_of(bytes[0], version),
        .opcode = bytes[0],
        .destination = bytes[1] & 15,
        .source = bytes[1] >> 4,
        .offset = (int16_t)(bytes[2] | bytes[3] << 8),
        .immediate = (int32_t)immediate_of(bytes),
        .width = access_width(bytes[0], version),
    };
    operation.base = operation.effect == EFFECT_LOAD ? operation.source : operation.destination;
    if (operation.opcode == OPCODE_LOAD_WIDE && available / SLOT_SIZE >= 2) {
        operation.next += SLOT_SIZE;
        operation.immediate =
            (int64_t)((uint64_t)immediate_of(bytes + SLOT_SIZE) << 32 | immediate_of(bytes));
    } else if (operation.opcode == OPCODE_CALL) {
        operation.target = operation.next + (Address)operation.immediate * SLOT_SIZE;
    } else if (operation.opcode == OPCODE_CALL_REGISTER && version != 2) {
        operation.source = version < 2 ? operation.immediate & 15 : operation.destination;
    } else if (operation.effect == EFFECT_BRANCH || operation.effect == EFFECT_JUMP) {
        operation.target = operation.next + (Address)operation.offset * SLOT_SIZE;
    }
    return operation;
}

void operation_make_syscall(Operation *operation, const char *name) {
    operation->syscall = name;
    operation->target = 0;
    if (g_str_has_prefix(name, "sol_invoke")) {
        operation->effect = EFFECT_INVOKE;
    } else if (strcmp(name, "abort") == 0) {
        operation->effect = EFFECT_ABORT;
    } else if (g_str_has_prefix(name, "sol_log_")) {
        operation->effect = EFFECT_LOG;
    } else if (syscall_memory_call(name) != MEMORY_NONE) {
        operation->effect = EFFECT_MEMORY;
    } else {
        operation->effect = strcmp(name, "sol_panic_") == 0 ? EFFECT_PANIC : EFFECT_SYSCALL;
    }
}

bool operation_stores_register(const Operation *store, int version) {
    return version == 2 ? (store->opcode & FROM_REGISTER) != 0
                        : (store->opcode & CLASS_MASK) == CLASS_STORE;
}

static char *access_text(const Operation *operation, int version) {
    static const char *const suffixes[] = {[1] = "b", [2] = "h", [4] = "w", [8] = "dw"};
    const char *suffix = suffixes[operation->width];
    g_autofree char *place = g_strdup_printf(
        "[r%d%c0x%x]", operation->base, operation->offset < 0 ? '-' : '+', abs(operation->offset));
    if (operation->effect == EFFECT_LOAD) {
        return g_strdup_printf("ldx%s r%d, %s", suffix, operation->destination, place);
    }
    if (operation_stores_register(operation, version)) {
        return g_strdup_printf("stx%s %s, r%d", suffix, place, operation->source);
    }
    return g_strdup_printf("st%s %s, %" PRId64, suffix, place, operation->immediate);
}

static char *second_operand(const Operation *operation) {
    return operation->opcode & FROM_REGISTER ? g_strdup_printf("r%d", operation->source)
                                             : g_strdup_printf("%" PRId64, operation->immediate);
}

static char *branch_text(const Operation *operation) {
    static const char *const names[] = {"?", "jeq", "jgt", "jge", "jset", "jne",  "jsgt", "jsge",
                                        "?", "?",   "jlt", "jle", "jslt", "jsle", "?",    "?"};
    g_autofree char *operand = second_operand(operation);
    return g_strdup_printf("%s%s r%d, %s, 0x%" PRIx64, names[operation->opcode >> 4],
                           (operation->opcode & CLASS_MASK) == CLASS_JUMP32 ? "32" : "",
                           operation->destination, operand, operation->target);
}

static char *arithmetic_text(const Operation *operation) {
    static const char *const names[] = {"add", "sub", "mul", "div", "or",   "and", "lsh", "rsh",
                                        "neg", "mod", "xor", "mov", "arsh", "?",   "?",   "hor"};
    static const char *const v2_names[] = {"?",    "uhmul", "udiv", "urem",
                                           "lmul", "shmul", "sdiv", "srem"};
    int class = operation->opcode & CLASS_MASK;
    int kind = operation->opcode >> 4;
    int bits = class == CLASS_ALU64 ? 64 : 32;
    int destination = operation->destination;
    g_autofree char *operand = second_operand(operation);
    if (operation->opcode == OPCODE_LOAD_WIDE) {
        return g_strdup_printf("lddw r%d, 0x%" PRIx64, destination, (uint64_t)operation->immediate);
    }
    if (class == CLASS_JUMP32) {
        return g_strdup_printf("%s%d r%d, %s", v2_names[kind / 2], kind % 2 ? 64 : 32, destination,
                               operand);
    }
    if (class < CLASS_ALU32) {
        return g_strdup_printf("unknown opcode 0x%02x", operation->opcode);
    }
    if (kind == ALU_SWAP) {
        return g_strdup_printf("%s%" PRId64 " r%d", operation->opcode & FROM_REGISTER ? "be" : "le",
                               operation->immediate, destination);
    }
    return kind == ALU_NEGATE
               ? g_strdup_printf("neg%d r%d", bits, destination)
               : g_strdup_printf("%s%d r%d, %s", names[kind], bits, destination, operand);
}

char *operation_text(const Operation *operation, int version) {
    if (operation->syscall) {
        return g_strconcat("syscall ", operation->syscall, NULL);
    }
    switch (operation->effect) {
    case EFFECT_LOAD:
    case EFFECT_STORE:
        return access_text(operation, version);
    case EFFECT_BRANCH:
        return branch_text(operation);
    case EFFECT_JUMP:
        return g_strdup_printf("ja 0x%" PRIx64, operation->target);
    case EFFECT_CALL:
        return operation->opcode == OPCODE_CALL
                   ? g_strdup_printf("call 0x%" PRIx64, operation->target)
                   : g_strdup_printf("callx r%d", operation->source);
    case EFFECT_EXIT:
        return g_strdup("exit");
    default:
        return arithmetic_text(operation);
    }
}
