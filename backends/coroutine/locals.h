/* What a coroutine frame holds: its variables under their source names, and its raw layout. */
#pragma once

#include "coroutine/frame.h"

typedef struct Locals Locals;

Locals *locals_new(Catalog *catalog);
void locals_free(Locals *locals);

/* Of a frame that is suspended. False where it can no longer be read. */
bool locals_variables(Locals *locals, const LogicalFrame *frame, GArray *variables /* Variable */);
/* Of a running frame too, if it has an address. */
bool locals_raw_frame(Locals *locals, const LogicalFrame *frame, GArray *rows /* Variable */);

/* The type of the awaiter at which the frame waits, interned; NULL where unknown. After the first
 * frame at a suspension point, this is one lookup. */
const char *locals_waits_on(Locals *locals, const CoroutineFrame *frame);
