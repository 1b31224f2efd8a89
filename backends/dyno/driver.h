/* `chpl` is a driver: it compiles in a child process, unless it is told not to. */
#pragma once

#include "decode/stop_context.h"

/* Says what to add, where ltui has started such a `chpl` without it. */
void driver_warn(StopContext *context);
