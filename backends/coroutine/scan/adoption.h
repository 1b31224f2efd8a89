/* The other direction, for frames that keep no way back: what an idle frame awaits may own one. */
#pragma once

#include "coroutine/scan/linked.h"

/* Each of the scan's `lost` gets an inferred awaiter, or a note. */
void adopt_lost(Scan *scan);
