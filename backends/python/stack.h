/* Puts a thread's Python frames where they belong among its native ones. */
#pragma once

#include "python/interpreter.h"

/* As a decoder's `claim`. */
uint32_t stack_claim_python(Python *python, Walk *walk, const NativeFrame *native);
