/* glibc's makecontext and swapcontext. */
#pragma once

#include "fibers/runtime.h"

extern const Runtime UCONTEXT_RUNTIME;
