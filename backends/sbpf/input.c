#include "sbpf/input.h"

#include <string.h>

enum {
    NO_TWIN = 0xff,
    ACCOUNT_LIMIT = 255,
    ACCOUNT_SIZE_LIMIT = 10 << 20,
    DATA_SIZE_LIMIT = 1 << 16,
    WORD_SIZE = sizeof(uint64_t),
};

/* The result is where the next begins, or 0. */
static Address read_account(Memory *memory, Address at, GArray *accounts) {
    AccountHeader header;
    if (memory_read(memory, at, &header, WORD_SIZE)) {
        return 0;
    }
    if (header.twin < accounts->len) {
        InputAccount twin = g_array_index(accounts, InputAccount, header.twin);
        g_array_append_val(accounts, twin);
        return at + WORD_SIZE;
    }
    if (header.twin != NO_TWIN || memory_read(memory, at, &header, sizeof header) ||
        (header.is_signer | header.is_writable | header.is_executable) > 1 ||
        header.data_size > ACCOUNT_SIZE_LIMIT) {
        return 0;
    }
    Address data = at + sizeof header;
    InputAccount account = {at, data, data + header.data_size + ACCOUNT_GROWTH};
    g_array_append_val(accounts, account);
    /* An epoch follows, aligned. */
    return (account.end + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE + WORD_SIZE;
}

static bool read_layout(Memory *memory, Input *input) {
    uint64_t count;
    if (memory_read(memory, INPUT_REGION, &count, sizeof count) || count > ACCOUNT_LIMIT) {
        return false;
    }
    Address at = INPUT_REGION + WORD_SIZE;
    while (at && input->accounts->len < count) {
        at = read_account(memory, at, input->accounts);
    }
    input->data = at + WORD_SIZE;
    return at && !memory_read(memory, at, &input->data_size, WORD_SIZE) &&
           input->data_size <= DATA_SIZE_LIMIT &&
           !memory_read(memory, input->data + input->data_size, input->program_id, KEY_SIZE);
}

bool input_may_change(const Input *input, const AccountHeader *account) {
    return account->is_writable && memcmp(account->owner, input->program_id, KEY_SIZE) == 0;
}

Input *input_read(Memory *memory) {
    Input *input = g_new0(Input, 1);
    input->accounts = g_array_new(FALSE, FALSE, sizeof(InputAccount));
    if (!read_layout(memory, input)) {
        input_free(input);
        return NULL;
    }
    for (guint i = 0; i < input->accounts->len; i++) {
        InputAccount *account = &g_array_index(input->accounts, InputAccount, i);
        AccountHeader header;
        account->takes_stores = !memory_read(memory, account->header, &header, sizeof header) &&
                                input_may_change(input, &header);
    }
    return input;
}

void input_free(Input *input) {
    g_array_unref(input->accounts);
    g_free(input);
}

InputAccount *input_account_at(const Input *input, Address address) {
    for (guint i = 0; input && address >= INPUT_REGION && i < input->accounts->len; i++) {
        InputAccount *account = &g_array_index(input->accounts, InputAccount, i);
        if (address >= account->data && address < account->end) {
            return account;
        }
    }
    return NULL;
}
