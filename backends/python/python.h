/* CPython: its frames among the native ones, its objects, and asyncio's tasks. */
#pragma once

#include "decode/decoder.h"

extern const DecoderClass python_decoder;
