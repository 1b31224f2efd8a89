/* Console lines: ltui's own words, then the decoders', then the target's. */
#pragma once

#include "session/state.h"

RequestHandler serve_command, serve_complete;
