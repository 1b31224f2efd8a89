/* Finds a source file whose name comes from the debuggee's memory, not from its debug info. */
#pragma once

#include "decode/stop_context.h"

/* Absolute and after --source-map, in the context's arena. A relative name is taken from the
 * debuggee's working directory or, where that is unknown, as in a core, from ltui's. One that leads
 * to no file stays as it is: it may be a label, such as "<stdin>". */
const char *named_file_resolve(StopContext *context, const char *name);
