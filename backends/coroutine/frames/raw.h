/* A frame as the compiler laid it out: each member with its offset and size. */
#pragma once

#include "coroutine/functions/catalog.h"

/* Of a running frame too, if it has an address. False where it can no longer be read. */
bool raw_frame_rows(Catalog *catalog, const LogicalFrame *frame, GArray *rows /* NamedValue */);
