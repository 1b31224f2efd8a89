/* Shows each running coroutine as one frame, followed by those that await it. */
#pragma once

#include "coroutine/stack/activation.h"
#include "decode/decoder.h"

/* As a decoder's `claim`. */
uint32_t stack_claim(Catalog *catalog, Walk *walk, const NativeFrame *native);
