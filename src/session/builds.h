/* Building the program: before `cargo test` or `ctest` is launched, and again after an edit. */
#pragma once

#include "session/state.h"

typedef struct Builds Builds;

/* Before the target is made, which may then change the environment. */
Builds *builds_new(Session *session);
void builds_free(Builds *builds);

/* Opens the target, once it is built and chosen. Until then the session is SESSION_UNBUILT. */
void builds_open_target(Session *session);

RequestHandler serve_build, serve_choose;
