/* The Chapel calls that Dyno, the Chapel compiler's frontend, is in the middle of resolving. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass dyno_decoder;
