/* How Cargo built a program that lies in a target folder. */
#pragma once

#include "launch/tool.h"

/* The command that builds it in the same way; its `words` are NULL where that is not known. */
Tool cargo_rebuild(Arena *arena, const char *program);
