/* Boost.Context, on which Boost.Fiber, Boost.Coroutine2, Asio's spawn and folly's fibers rest. A
 * switch pushes the registers, and the handle is the stack pointer after that. */
#pragma once

#include "fibers/runtime.h"

extern const Runtime FCONTEXT_RUNTIME;
