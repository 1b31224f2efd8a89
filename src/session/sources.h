/* Whether a source file is still the one that was compiled. */
#pragma once

#include "session/state.h"

typedef struct Sources Sources;

/* For a run that begins now. */
Sources *sources_new(void);
void sources_free(Sources *sources);

/* NULL, or how the file differs: "newer than the program". `native` is a frame in that file and
 * `logical` another; either may be NULL. */
const char *sources_doubt(Session *session, const char *file, const NativeFrame *native,
                          const LogicalFrame *logical);
/* Warns where a source of the program has been changed since it was built. */
void sources_warn_of_newer(Session *session);

RequestHandler serve_check_source;
