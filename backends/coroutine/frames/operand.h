/* What a waiting frame awaits, in the programmer's words. */
#pragma once

#include "coroutine/frames/frame.h"

/* Sets `waits_on`: the call or the variable after `co_await`, where a library's awaiter would say
 * little; else the awaiter's type. */
void operand_describe(const CoroutineFrame *frame, LogicalFrame *logical);
