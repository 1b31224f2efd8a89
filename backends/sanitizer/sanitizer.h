/* Stops at a sanitizer's report, and folds its runtime. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass sanitizer_decoder;
