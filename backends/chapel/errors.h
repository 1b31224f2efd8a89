/* `halt`, failed checks and uncaught errors, which all end in a few functions of the runtime. */
#pragma once

#include "chapel/frames.h"

void chapel_find_catchpoints(Chapel *chapel, GArray *addresses /* Address */);
Catch chapel_judge_catchpoint(Chapel *chapel, ThreadId thread, Address address);
/* For a thread that is about to report an uncaught error: the place that has thrown it. Else its
 * `function` is NULL. */
LogicalFrame chapel_thrower(Chapel *chapel, ThreadId thread, const NativeFrame *innermost);
