/* Every blocking call but the futex: descriptors, sleeps, children and signals. */
#pragma once

#include "threads/call.h"

bool io_wait(const BlockedCall *call, Wait *wait);
