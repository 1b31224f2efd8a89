/* Rust: async functions under their source names, parked futures, and steps that stay in a task. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass rust_decoder;
