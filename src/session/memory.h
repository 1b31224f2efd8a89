/* The bytes of a variable, or at an address, as hex and text. */
#pragma once

#include "session/state.h"

RequestHandler serve_memory;
