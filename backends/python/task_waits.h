/* What an asyncio task waits for. */
#pragma once

#include "python/interpreter.h"

/* As a decoder's `frame_waits`. */
bool task_waits_of(Python *python, const LogicalFrame *logical, bool to_show, GArray *edges);
