/* Searches the memory that is in use for each runtime's saved registers. */
#pragma once

#include "decode/stop_context.h"

bool fibers_may_exist(Program *program);
/* Adds them to the context's, once at each stop. False if it was cancelled. */
bool fibers_scan(StopContext *context);
