#include "sbpf/code.h"

#include "base/intern.h"
#include "sbpf/memory.h"
#include "sbpf/syscalls.h"

#include <string.h>

enum {
    STARTS_FUNCTION = 1 << 0,
    IN_ENTRY_FUNCTION = 1 << 1,
};

Code *code_new(int version, Address start, Address entry, const uint8_t *bytes, size_t size) {
    Code *code = g_new(Code, 1);
    *code = (Code){
        .version = version,
        .start = start,
        .end = start + size / SLOT_SIZE * SLOT_SIZE,
        .entry = entry,
        .bytes = g_memdup2(bytes, size),
        .marks = g_malloc0(size / SLOT_SIZE),
        .syscalls = g_hash_table_new(NULL, NULL),
    };
    return code;
}

void code_free(Code *code) {
    g_free(code->bytes);
    g_free(code->marks);
    g_hash_table_unref(code->syscalls);
    g_free(code);
}

static size_t slot_of(const Code *code, Address address) {
    return (address - code->start) / SLOT_SIZE;
}

static bool has_slot(const Code *code, Address address) {
    return (address - code->start) % SLOT_SIZE == 0 &&
           slot_of(code, address) < slot_of(code, code->end);
}

static bool is_marked(const Code *code, Address address, uint8_t mark) {
    return has_slot(code, address) && code->marks[slot_of(code, address)] & mark;
}

Operation code_at(const Code *code, Address address) {
    if (!has_slot(code, address)) {
        return (Operation){.address = address, .next = address + SLOT_SIZE};
    }
    Operation operation = operation_decode(code->bytes + (address - code->start),
                                           code->end - address, address, code->version);
    const char *syscall = operation.opcode == OPCODE_CALL
                              ? g_hash_table_lookup(code->syscalls, GSIZE_TO_POINTER(address))
                              : NULL;
    if (syscall) {
        operation_make_syscall(&operation, syscall);
    }
    return operation;
}

void code_link_syscall(Code *code, Address address, const char *name) {
    g_hash_table_insert(code->syscalls, GSIZE_TO_POINTER(address), (void *)intern(name));
}

static void set_immediate(Code *code, Address address, uint64_t value) {
    uint32_t immediate = GUINT32_TO_LE((uint32_t)value);
    memcpy(code->bytes + (address - code->start) + 4, &immediate, sizeof immediate);
}

void code_link_call(Code *code, Address address, Address target) {
    if (code_at(code, address).opcode == OPCODE_CALL) {
        set_immediate(code, address, (target - address) / SLOT_SIZE - 1);
    }
}

void code_link_pointer(Code *code, Address address, uint64_t symbol) {
    Operation load = code_at(code, address);
    if (load.next > address + SLOT_SIZE) {
        uint64_t pointer = symbol + (uint64_t)load.immediate;
        pointer += pointer < CODE_REGION ? CODE_REGION : 0;
        set_immediate(code, address, pointer);
        set_immediate(code, address + SLOT_SIZE, pointer >> 32);
    }
}

static void link_syscall_by_hash(Code *code, const Operation *call) {
    const char *name = syscall_name((uint32_t)call->immediate);
    g_autofree char *number = g_strdup_printf("0x%08x", (uint32_t)call->immediate);
    code_link_syscall(code, call->address, name ? name : number);
}

void code_link_hashes(Code *code) {
    g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
    for (size_t slot = 0; slot < slot_of(code, code->end); slot++) {
        uint64_t number = GUINT64_TO_LE(slot);
        g_hash_table_insert(targets, GUINT_TO_POINTER(syscall_hash(&number, sizeof number)),
                            GSIZE_TO_POINTER(code->start + slot * SLOT_SIZE));
    }
    static const char entry_name[] = "entrypoint";
    g_hash_table_insert(targets, GUINT_TO_POINTER(syscall_hash(entry_name, strlen(entry_name))),
                        GSIZE_TO_POINTER(code->entry));
    FOR_EACH_OPERATION(call, code, code->start, code->end) {
        if (call.opcode != OPCODE_CALL) {
            continue;
        }
        void *target = g_hash_table_lookup(targets, GUINT_TO_POINTER((uint32_t)call.immediate));
        if (target) {
            code_link_call(code, call.address, GPOINTER_TO_SIZE(target));
        } else {
            link_syscall_by_hash(code, &call);
        }
    }
}

void code_add_function(Code *code, Address start) {
    if (has_slot(code, start)) {
        code->marks[slot_of(code, start)] |= STARTS_FUNCTION;
    }
}

static void mark_entry_function(Code *code) {
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Address));
    g_array_append_val(pending, code->entry);
    for (guint i = 0; i < pending->len; i++) {
        Operation operation = code_at(code, g_array_index(pending, Address, i));
        if (operation.effect == EFFECT_UNKNOWN ||
            is_marked(code, operation.address, IN_ENTRY_FUNCTION)) {
            continue;
        }
        code->marks[slot_of(code, operation.address)] |= IN_ENTRY_FUNCTION;
        if (operation.effect == EFFECT_BRANCH || operation.effect == EFFECT_JUMP) {
            g_array_append_val(pending, operation.target);
        }
        /* A call that never returns may be the last of its function. */
        if (operation.effect != EFFECT_JUMP && operation.effect != EFFECT_EXIT &&
            !is_marked(code, operation.next, STARTS_FUNCTION)) {
            g_array_append_val(pending, operation.next);
        }
    }
}

static bool moves_frame(const Operation *operation) {
    return operation->opcode == OPCODE_ADD_IMMEDIATE && operation->destination == FRAME_POINTER &&
           operation->immediate < 0;
}

void code_analyse(Code *code) {
    code_add_function(code, code->entry);
    Effect previous = EFFECT_UNKNOWN;
    FOR_EACH_OPERATION(operation, code, code->start, code->end) {
        if (operation.opcode == OPCODE_CALL && version_is_static(code->version) &&
            operation.source == 0) {
            link_syscall_by_hash(code, &operation);
        } else if (operation.opcode == OPCODE_CALL) {
            code_add_function(code, operation.target);
        } else if (moves_frame(&operation) && previous >= EFFECT_JUMP) {
            code_add_function(code, operation.address);
        }
        previous = operation.effect;
    }
    mark_entry_function(code);
}

void code_function_at(const Code *code, Address address, Address *start, Address *end) {
    *start = *end = address;
    if (!has_slot(code, address)) {
        return;
    }
    while (*start > code->start && !is_marked(code, *start, STARTS_FUNCTION)) {
        *start -= SLOT_SIZE;
    }
    do {
        *end += SLOT_SIZE;
    } while (has_slot(code, *end) && !is_marked(code, *end, STARTS_FUNCTION));
}

bool code_in_entry_function(const Code *code, Address address) {
    return is_marked(code, address, IN_ENTRY_FUNCTION);
}

int64_t code_frame_move(const Code *code, Address address) {
    Address start;
    Address end;
    code_function_at(code, address, &start, &end);
    Operation first = code_at(code, start);
    return moves_frame(&first) ? first.immediate : 0;
}

Address code_lone_exit(const Code *code) {
    Effect previous = EFFECT_UNKNOWN;
    FOR_EACH_OPERATION(operation, code, code->start, code->end) {
        if (operation.effect == EFFECT_EXIT && previous != EFFECT_CALL) {
            return operation.address;
        }
        previous = operation.effect;
    }
    return 0;
}
