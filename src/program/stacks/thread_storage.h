/* Where a thread keeps its own copy of a module's thread-local variables. */
#pragma once

#include "program/stacks/frame.h"

/* Of the frame's thread and module; 0 where it has none yet, or that cannot be told. */
Address frame_thread_storage(const Frame *frame);
