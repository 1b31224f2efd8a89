/* A sanitizer puts a branch before nearly every access, and hides the shape of the code. */
#pragma once

#include "coroutine/code/flow.h"

/* Decides each such branch as if its check passed. False if there is none. */
bool sanitizers_bypass(Flow *flow);
