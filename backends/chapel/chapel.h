/* Compiled Chapel programs: procedures under their own names, and the runtime folded. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass chapel_decoder;
