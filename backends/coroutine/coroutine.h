/* The decoder of C++20 coroutines, as clang and g++ compile them. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass coroutine_decoder;
