/* From an address to the frame that it lies within. */
#pragma once

#include "coroutine/frames/frame.h"

/* The innermost one that has not finished. */
bool frame_around(Catalog *catalog, Address address, CoroutineFrame *frame);
