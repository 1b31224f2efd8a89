/* A process of this machine, which is stopped only for as long as its memory is copied. */
#pragma once

#include "target/target.h"

bool live_target_can_read(int process);
Target *live_target_new(const TargetSetup *setup);
