/* Where the loader has put an instruction's accounts, data and program id. Programs overwrite the
 * lengths by which these are found, so the layout is read at the entry point. */
#pragma once

#include "sbpf/memory.h"

enum {
    KEY_SIZE = 32,
    /* An account's data has this much room to grow behind it. */
    ACCOUNT_GROWTH = 10240,
};

/* As it lies in memory, right before the account's data. */
typedef struct {
    uint8_t twin; /* the index of an earlier mention, or 0xff; a twin has none of the rest */
    uint8_t is_signer;
    uint8_t is_writable;
    uint8_t is_executable;
    uint8_t padding[4];
    uint8_t key[KEY_SIZE];
    uint8_t owner[KEY_SIZE];
    uint64_t lamports;
    uint64_t data_size;
} AccountHeader;

typedef struct {
    Address header;
    Address data;
    Address end;       /* of the room for the data */
    bool takes_stores; /* surely */
} InputAccount;

typedef struct {
    GArray *accounts; /* InputAccount */
    Address data;
    uint64_t data_size;
    uint8_t program_id[KEY_SIZE];
} Input;

/* NULL where the input is not laid out as Solana's loaders do it. */
Input *input_read(Memory *memory);
void input_free(Input *input);
/* Whether the runtime lets the program change that account's data. */
bool input_may_change(const Input *input, const AccountHeader *account);
/* The account whose room for data holds that address; NULL for none, or without an input. */
InputAccount *input_account_at(const Input *input, Address address);
