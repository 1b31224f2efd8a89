/* The logical frames of an SBPF VM. */
#pragma once

#include "decode/decoder.h"

/* Expands inlined calls into logical frames, and marks Rust's and Solana's own as machinery. */
extern const DecoderClass sbpf_decoder;
