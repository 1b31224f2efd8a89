/* Solana's addresses, spelt as its tools and explorers spell them. */
#pragma once

#include "program/values/value.h"

/* Serves Rust's `Pubkey` and `Address`, and C's `SolPubkey`, in base 58. */
bool pubkey_format(void *target, const ValueReader *reader, const Value *value, NamedValue *shown);
/* Of 32 bytes. */
const char *pubkey_text(Arena *arena, const uint8_t *bytes);
