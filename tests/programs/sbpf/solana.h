/* What these programs need of Solana's C SDK. */
#pragma once

typedef unsigned char u8;
typedef unsigned long u64;

typedef struct {
    const char *program_id;
    const void *accounts;
    u64 account_count;
    const u8 *data;
    u64 data_length;
} SolInstruction;

void abort(void);
void sol_log_(const char *text, u64 length);
void sol_panic_(const char *file, u64 length, u64 line, u64 column);
u64 sol_invoke_signed_c(const SolInstruction *instruction);
