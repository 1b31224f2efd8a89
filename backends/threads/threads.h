/* What a thread is blocked on, by the system call that it is in. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass threads_decoder;
