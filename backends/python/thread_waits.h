/* What a thread of Python's is blocked on: the GIL, a lock, or what `threading` builds of locks. */
#pragma once

#include "python/interpreter.h"

/* Improves on a wait for a futex, if that is one of these. */
void thread_waits_refine(Python *python, ThreadId thread, WaitEdge *edge);
