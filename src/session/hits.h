/* Which hits of the user's breakpoints count. */
#pragma once

#include "session/state.h"

/* As a TargetSetup has it; the payload is the session. */
bool hit_is_false(void *payload, const Hit *hit);
/* Counts a hit. True if the user should see it; `stop` then describes it, and `hidden` is as in
 * a StepOrder. */
bool hit_judge(Session *session, const Hit *hit, Stop *stop, uint32_t *hidden);
