/* --batch and --json: a session with no screen. */
#pragma once

#include "session/session.h"

/* Goes to the first stop, does each command, lets the target go, and prints the report to
 * standard output. */
bool batch_run(const SessionSetup *setup, GError **error);
