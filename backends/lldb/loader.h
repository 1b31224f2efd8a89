/* LLDB takes longer to load than a whole look at a process, so its target is a library apart. */
#pragma once

#include "target/target.h"

/* NULL where the library, or LLDB's own, cannot be loaded. */
TargetFactory *lldb_load_target(GError **error);
const char *lldb_load_version(GError **error);
