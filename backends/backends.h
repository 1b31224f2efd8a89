/* The table of targets and decoders. */
#pragma once

#include "decode/decoder.h"

TargetFactory *backends_target_for(const Options *options, GError **error);
/* NULL-ended, in order of precedence. */
const DecoderClass *const *backends_decoders(void);

/* Reads the files that decoders take from the user, so that a mistake is said before the start. */
bool backends_check_user_files(const Options *options, GError **error);
const char *backends_lldb_version(GError **error);
