/* Breakpoints that are not listed, and last until the next stop. */
#pragma once

#include "session/state.h"

bool breakpoints_pass(Session *session, const BreakpointSpec *spec, GError **error);
/* At the launch's test, or else at `main`. False where the program has neither. */
bool breakpoints_pass_main(Session *session, bool stops);
void breakpoints_drop_passing(Session *session);
