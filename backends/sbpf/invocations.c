#include "sbpf/invocations.h"

#include "sbpf/pubkey.h"

enum {
    ACCOUNT_DATA_SHOWN = 64,
};

static InputData read_data(Vm *vm, Arena *arena, Address address, uint64_t size, size_t limit) {
    g_autoptr(GString) hex = g_string_new(NULL);
    uint8_t byte;
    for (size_t i = 0; i < MIN(size, limit) && !vm_read(vm, address + i, &byte, 1); i++) {
        g_string_append_printf(hex, "%02x", byte);
    }
    return (InputData){address, size, arena_string(arena, hex->str)};
}

static Account read_account(Level *level, Arena *arena, const InputAccount *place) {
    AccountHeader header;
    const char *error = level_is_stale(level)
                            ? "the VM has moved on"
                            : vm_read(level->vm, place->header, &header, sizeof header);
    if (error) {
        return (Account){error};
    }
    return (Account){
        .key = pubkey_text(arena, header.key),
        .owner = pubkey_text(arena, header.owner),
        .lamports = header.lamports,
        .is_signer = header.is_signer != 0,
        .is_writable = header.is_writable != 0,
        .is_executable = header.is_executable != 0,
        .data = read_data(level->vm, arena, place->data, header.data_size, ACCOUNT_DATA_SHOWN),
    };
}

void invocations_list(const GPtrArray *levels, Arena *arena, GArray *invocations) {
    for (guint i = levels->len; i-- > 0;) {
        Level *level = levels->pdata[i];
        const Input *input = level->vm->input;
        if (!input) {
            continue;
        }
        Account *accounts = arena_array(arena, Account, input->accounts->len);
        for (guint k = 0; k < input->accounts->len; k++) {
            accounts[k] =
                read_account(level, arena, &g_array_index(input->accounts, InputAccount, k));
        }
        Invocation invocation = {
            .program_id = pubkey_text(arena, input->program_id),
            .name = level->vm->executable->path ? vm_name(level->vm) : NULL,
            .data = read_data(level->vm, arena, input->data, input->data_size,
                              level_is_stale(level) ? 0 : input->data_size),
            .accounts = accounts,
            .account_count = input->accounts->len,
        };
        g_array_append_val(invocations, invocation);
    }
}
