/* The target that LLDB serves: launch, attach, cores and remotes. */
#pragma once

#include "target/target.h"

G_BEGIN_DECLS

/* Changes the environment, so call it before any other thread starts. */
Target *lldb_target_new(const TargetSetup *setup);

/* "22.1.8" */
const char *lldb_version(void);

G_END_DECLS
