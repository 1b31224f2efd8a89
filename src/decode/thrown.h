/* A C++ exception in flight, as libstdc++ and libc++abi lay it out on a 64-bit machine. */
#pragma once

#include "program/program.h"

/* Its type, and its message where memory alone tells that: `std::out_of_range ("no digit")`.
 * `header` is the unwinder's, which a handler is given. */
char *thrown_describe(Program *program, Address header);
