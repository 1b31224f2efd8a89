/* What these programs need of Solana's real runtime, beside what the bare VM offers. */
#pragma once

#include "solana.h"

typedef struct {
    u8 bytes[32];
} SolPubkey;

typedef struct {
    u8 twin;
    u8 is_signer;
    u8 is_writable;
    u8 is_executable;
    u8 padding[4];
    SolPubkey key;
    SolPubkey owner;
    u64 lamports;
    u64 size;
    u8 data[];
} Account;

enum {
    NO_TWIN = 0xff,
    ROOM_TO_GROW = 10240,
};

void sol_log_64_(u64 a, u64 b, u64 c, u64 d, u64 e);
void sol_log_pubkey(const SolPubkey *key);
void sol_log_data(const void *fields, u64 count);
void sol_log_compute_units_(void);
void sol_memcpy_(void *to, const void *from, u64 size);
void sol_memmove_(void *to, const void *from, u64 size);
void sol_memset_(void *to, u8 value, u64 size);
void sol_memcmp_(const void *left, const void *right, u64 size, int *result);

/* The result is the instruction's data. */
static const u8 *read_input(u8 *input, Account **accounts) {
    u64 count = *(u64 *)input;
    u8 *at = input + 8;
    for (u64 i = 0; i < count; i++) {
        accounts[i] = *at == NO_TWIN ? (Account *)at : accounts[*at];
        at += *at == NO_TWIN ? (sizeof(Account) + accounts[i]->size + ROOM_TO_GROW + 15) & ~7UL : 8;
    }
    return at + 8;
}
