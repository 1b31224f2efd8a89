/* Solana's addresses, spelt as its tools and explorers spell them. */
#pragma once

#include "dwarf/summary.h"

/* Serves Rust's `Pubkey` and `Address`, and C's `SolPubkey`, in base 58. */
SummaryHook pubkey_summary;
