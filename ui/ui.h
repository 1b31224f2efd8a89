/* The screen, as the program's entry point sees it. */
#pragma once

#include "config/config.h"
#include "session/session.h"

/* Paints, starts the session, and serves the user until they leave. Returns the exit status; a
 * failure has been printed as one line. Fills in the setup's `terminal`, and the options'
 * `process_id` where the user has to pick one. */
int ui_run(Options *options, SessionSetup setup, const Config *config);

typedef void KeyVisitor(void *payload, const char *group, const char *action, const char *keys,
                        const char *help);

/* The table of actions with their default keys, group by group, for the man page and the manual. */
void ui_list_keys(KeyVisitor *visit, void *payload);
