/* The order of the -x commands, for the screen and the batch alike: each is sent once the one
 * before it is answered, and the program has stopped or ended. */
#pragma once

#include "session/session.h"

/* Starts zeroed, but for `commands`. */
typedef struct {
    char *const *commands; /* those that are not sent yet; NULL-ended */
    uint64_t pending;      /* the id of the reply that is still to come, or 0 */
    bool stopped;
} Script;

/* Takes every event of the session. True where it is the reply to one of the commands. */
bool script_take_event(Script *script, const Event *event);
/* Sends the next command, to run in that frame. False where it is not its turn, or none is left. */
bool script_send_next(Script *script, Session *session, FrameRef frame);
/* Whether every command is answered, and the program has stopped or ended since. */
bool script_is_done(const Script *script);
