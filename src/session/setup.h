/* What a session is made of. */
#pragma once

#include "target/target.h"

typedef struct Session Session;

typedef struct {
    const Options *options;
    TargetFactory *make_target;
    const struct DecoderClass *const *decoders; /* NULL-ended, in order of precedence */
    const char *terminal;                       /* see TargetSetup */
    int terminal_fd;
} SessionSetup;
