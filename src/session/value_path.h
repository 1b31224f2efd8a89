/* A waiting frame is no scope that a target can evaluate in, but its variables can be followed. */
#pragma once

#include "target/target.h"

/* Follows `request->head.lines[2]` from among the variables. A failure is an unavailable Variable
 * that names the step. */
Variable value_path_follow(Target *target, Arena *arena, const GArray *variables, const char *path);
