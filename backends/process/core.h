/* An ELF core of x86-64. */
#pragma once

#include "target/target.h"

/* False also for one that is damaged, or that does not name its files. */
bool core_target_can_read(const Options *options);
Target *core_target_new(const TargetSetup *setup);
