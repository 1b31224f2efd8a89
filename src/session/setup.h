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
    const char *build_command; /* the user's own, for a shell; or NULL */
} SessionSetup;
