/* The table of targets and decoders. */
#pragma once

#include "decode/decoder.h"

TargetFactory *backends_target_for(EntryKind entry);
/* NULL-ended, in order of precedence. */
const DecoderClass *const *backends_decoders(void);
