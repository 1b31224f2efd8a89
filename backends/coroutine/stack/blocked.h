/* Shows, above a thread's `sync_wait` or its like, the chain that it waits for. */
#pragma once

#include "coroutine/functions/catalog.h"
#include "decode/decoder.h"

/* False, with nothing yielded, unless that chain is found. It takes just that native frame. */
bool blocked_claim(Catalog *catalog, Walk *walk, const NativeFrame *native);
