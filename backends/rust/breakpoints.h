/* Moves breakpoints from the code that rustc adds to the code that the programmer wrote. */
#pragma once

#include "decode/decoder.h"

void breakpoint_place(Decoder *decoder, const BreakpointSpec *spec,
                      GArray *addresses /* Address */);
