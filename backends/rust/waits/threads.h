/* A thread that is blocked on a lock of Rust's std or of parking_lot. */
#pragma once

#include "rust/images.h"

/* A decoder's `thread_wait`. */
bool threads_wait_in_rust(Decoder *decoder, ThreadId thread, bool waits, WaitEdge *edge);
