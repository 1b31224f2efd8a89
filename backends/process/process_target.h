/* The targets of a batch that only looks. They need neither LLDB nor its server. */
#pragma once

#include "target/target.h"

/* NULL where the options ask for more than a look, or the program is not one of x86-64. */
TargetFactory *process_target_for(const Options *options);
