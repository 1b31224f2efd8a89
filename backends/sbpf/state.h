/* What the SBPF target shares with its decoder. */
#pragma once

#include "decode/decoder.h"
#include "sbpf/runner.h"

typedef struct {
    Target target;
    Runner *runner;
    Program *program; /* has the frames, each of which has its own level's program */
    /* Which of a frame's inlined calls the next motion is about, where the decoder has said. */
    bool has_chosen_scope;
    uint32_t chosen_scope;
} SbpfTarget;

/* Expands inlined calls into logical frames, and marks Rust's and Solana's own as machinery. */
extern const DecoderClass sbpf_decoder;
