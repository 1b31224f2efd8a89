/* The parked fibers of the runtimes that ltui knows, found by their saved registers. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass fibers_decoder;
